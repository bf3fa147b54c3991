// Blurs an image in your own CUDA memory, on your own stream.
#include <cuda_runtime.h>

#include <heddle/cuda.hpp>
#include <heddle/heddle.hpp>
#include <iostream>

int main() try {
  const int height = 480, width = 641;
  cudaStream_t stream = nullptr;
  std::uint8_t* pixels = nullptr;
  std::size_t pitch = 0;
  if (cudaStreamCreate(&stream) != cudaSuccess ||
      cudaMallocPitch(&pixels, &pitch, width, height) != cudaSuccess) {
    std::cerr << "There is no CUDA card\n";
    return 77;
  }
  std::uint8_t corner = 0;

  heddle::Queue queue = heddle::cuda::adopt(stream);
  const heddle::View image = heddle::cuda::view(pixels, {height, width}, pitch);
  cudaMemset2DAsync(pixels, pitch, 90, width, height, stream);
  heddle::filter(queue, heddle::Pipeline{}.box(3, heddle::Border::zero), image, image);
  cudaMemcpyAsync(&corner, pixels, 1, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);

  cudaFree(pixels);
  cudaStreamDestroy(stream);
  std::cout << "The corner is " << +corner << '\n';
  return corner == 40 ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
