// Runs a kernel of your own, on a CUDA card or an OpenCL device.
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main() try {
  const heddle::Program program{R"(
    KERNEL void squares(GLOBAL int* out, int count) {
      const int i = GROUP * THREADS + THREAD;
      if (i < count) out[i] = i * i;
    })"};
  heddle::Queue queue;
  std::vector<int> out(100);
  heddle::launch(queue, program, "squares", heddle::Grid::covering(100), heddle::view(out), 100);
  queue.wait();

  std::cout << "12 squared is " << out[12] << '\n';
  return out[12] == 144 ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
