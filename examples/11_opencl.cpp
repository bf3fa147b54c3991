// Sorts a buffer of your own, on your own OpenCL queue.
#include <CL/cl.h>

#include <heddle/heddle.hpp>
#include <heddle/opencl.hpp>
#include <iostream>
#include <vector>

int main() try {
  cl_device_id id = heddle::opencl::id_of(heddle::Device{"opencl"});
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue own = clCreateCommandQueue(context, id, 0, nullptr);
  std::vector<int> keys{3, 1, 4, 1, 5};
  const std::size_t bytes = keys.size() * sizeof(int);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);

  heddle::Queue queue = heddle::opencl::adopt(own);
  const heddle::View view = heddle::opencl::view<int>(queue.device(), buffer, {5});
  clEnqueueWriteBuffer(own, buffer, CL_FALSE, 0, bytes, keys.data(), 0, nullptr, nullptr);
  heddle::sort(queue, view, view);
  clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, bytes, keys.data(), 0, nullptr, nullptr);

  clReleaseMemObject(buffer);
  clReleaseCommandQueue(own);
  clReleaseContext(context);
  for (const int key : keys) std::cout << key << '\n';
  return keys == std::vector{1, 1, 3, 4, 5} ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
