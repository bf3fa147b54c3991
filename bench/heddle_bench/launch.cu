// The cost of launching a trivial kernel through the CUDA runtime.
#include <chrono>

__global__ void touch(float* out) { out[threadIdx.x] = 1; }

// Seconds for all the calls, or -1. The styles are those of shim.py: waited, queued, replayed.
extern "C" double time_launches(int style, int calls) {
  cudaStream_t stream;
  float* out;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&out, 32 * sizeof(float));
  const auto launch_all = [&] {
    for (int i = 0; i < calls; ++i) {
      touch<<<1, 32, 0, stream>>>(out);
      if (style == 0) cudaStreamSynchronize(stream);
    }
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  if (style == 2) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    launch_all();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
  }
  std::chrono::duration<double> taken{};
  for (int warm_then_timed = 0; warm_then_timed < 2; ++warm_then_timed) {
    const auto start = std::chrono::steady_clock::now();
    executable ? void(cudaGraphLaunch(executable, stream)) : launch_all();
    cudaStreamSynchronize(stream);
    taken = std::chrono::steady_clock::now() - start;
  }
  if (executable) cudaGraphExecDestroy(executable), cudaGraphDestroy(graph);
  cudaFree(out);
  cudaStreamDestroy(stream);
  return cudaGetLastError() == cudaSuccess ? taken.count() : -1;
}
