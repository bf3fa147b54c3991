// Makes one column-major product on the CPU and on a GPU at the same time, and compares the two.
#include <algorithm>
#include <cmath>
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main(int argc, char** argv) try {
  const int m = 45, n = 98, k = 67;
  const int lda = 103, ldb = 105, ldc = 106;
  // A is stored transposed, as k x m.
  std::vector<float> a(lda * m), b(ldb * n), before(ldc * n);
  for (std::vector<float>* values : {&a, &b, &before}) {
    for (std::size_t i = 0; i < values->size(); ++i) (*values)[i] = std::sin(static_cast<float>(i));
  }
  std::vector<float> on_cpu = before;
  std::vector<float> on_gpu = before;

  constexpr auto order = heddle::Order::column_major;
  const auto left = heddle::matrix(a.data(), k, m, order, lda);
  const auto right = heddle::matrix(b.data(), k, n, order, ldb);
  const auto result = [&](std::vector<float>& c) {
    return heddle::matrix(c.data(), m, n, order, ldc);
  };
  const heddle::GemmOptions options{
      .alpha = 2, .beta = 3, .transpose_a = heddle::Transpose::transpose};

  // The GPUs follow the CPU in the list of devices.
  heddle::Queue gpu{argc > 1 ? heddle::Device{argv[1]} : heddle::devices().at(1)};
  heddle::Queue cpu{"cpu"};
  const heddle::Event gpu_done = heddle::gemm(gpu, left, right, result(on_gpu), options);
  const heddle::Event cpu_done = heddle::gemm(cpu, left, right, result(on_cpu), options);
  gpu_done.wait();
  cpu_done.wait();

  float largest = 0;
  for (std::size_t i = 0; i < on_cpu.size(); ++i)
    largest = std::max(largest, std::abs(on_cpu[i] - on_gpu[i]));
  std::cout << "cpu and " << gpu_done.device().id() << " differ by at most " << largest << '\n';
  bool right_on_both = true;
  for (std::vector<float>* c : {&on_cpu, &on_gpu}) {
    const heddle::Verification check =
        heddle::verify(left, right, result(*c), options, result(before));
    std::cout << to_string(check) << '\n';
    right_on_both = right_on_both && check.passed();
  }
  return right_on_both ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
