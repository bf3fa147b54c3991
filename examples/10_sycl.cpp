// Mixes Heddle's ops with SYCL kernels, on unified shared memory and with no wait between them.
// Build: icpx -fsycl -std=c++20 10_sycl.cpp -lheddle -lOpenCL
#include <heddle/sycl.hpp>
#include <iostream>

int main() try {
  constexpr std::int64_t side = 64;
  sycl::queue queue;
  float* a = sycl::malloc_shared<float>(side * side, queue);
  float* b = sycl::malloc_device<float>(side * side, queue);
  const heddle::View in = heddle::view(a, {side, side}), out = heddle::view(b, {side, side});
  const auto sum = heddle::Pipeline{}.convolve({{1, 1, 1}, {1, 1, 1}, {1, 1, 1}});

  sycl::event step = queue.fill(a, 1.0F, side * side);
  step = heddle::filter(queue, sum, in, out, {step});
  step = queue.parallel_for(side * side, step, [=](std::size_t i) { b[i] += 1; });
  step = heddle::gemm(queue, out, out, in, {}, {step});
  step.wait_and_throw();

  std::cout << "Each element is " << a[0] << '\n';
  const bool is_right = a[0] == 10 * 10 * side;
  sycl::free(a, queue);
  sycl::free(b, queue);
  return is_right ? 0 : 1;
} catch (const sycl::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
