// The caller's CUDA streams and pointers in Heddle, and the reverse.
#include "heddle/cuda.hpp"

#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include <thread>

#include "every_op.hpp"
#include "support/devices.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

class CudaInterop : public OnEachDevice {
 protected:
  static Stream own_stream() {
    cudaStream_t stream = nullptr;
    EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    return {stream, cudaStreamDestroy};
  }
  template <class T>
  static std::shared_ptr<T> memory(std::size_t count) {
    T* pointer = nullptr;
    EXPECT_EQ(cudaMalloc(&pointer, count * sizeof(T)), cudaSuccess);
    return {pointer, cudaFree};
  }
  /// Whatever ignores the stream's order gets ahead.
  static void hold_up(cudaStream_t stream) {
    cudaLaunchHostFunc(
        stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds{50}); }, nullptr);
  }
  static std::vector<float> read(cudaStream_t stream, const void* pointer, std::size_t count) {
    std::vector<float> values(count);
    cudaMemcpyAsync(values.data(), pointer, 4 * count, cudaMemcpyDefault, stream);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return values;
  }
};

TEST_P(CudaInterop, RunsEveryOpOnTheCallersMemory) {
  const Stream own = own_stream();
  Queue queue = cuda::adopt(own.get());
  expect_every_op_right(queue, [&](DType dtype, const Shape& shape) {
    const auto bytes = memory<std::byte>((shape.size() + 1) * size_of(dtype));
    return cuda::adopt(View{bytes.get() + size_of(dtype), dtype, shape}, bytes);
  });
}

TEST_P(CudaInterop, KeepsTheOrderOfEveryKindOfStream) {
  const Stream own = own_stream();
  HostArray<float> start{device(), {4}}, late{device(), {4}};
  std::ranges::copy(std::array{1.0F, 2.0F, 3.0F, 4.0F}, start.elements().begin());
  for (cudaStream_t stream :
       {own.get(), cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread, own.get()}) {
    Queue queue = cuda::adopt(stream);
    const auto values = memory<float>(4);
    hold_up(stream);
    cudaMemcpyAsync(values.get(), start.elements().data(), 16, cudaMemcpyDefault, stream);
    // Made apart, so that only the pointers show the overlap.
    const View head = cuda::view(values.get(), {3}), tail = cuda::view(values.get() + 1, {3});
    copy(queue, head, tail);
    add(queue, tail, tail, head);
    EXPECT_THAT(read(stream, values.get(), 4), ElementsAre(2, 4, 6, 3));

    std::ranges::fill(late.elements(), 0);
    hold_up(stream);
    cudaMemcpyAsync(late.elements().data(), values.get(), 16, cudaMemcpyDefault, stream);
    std::vector<float> copied(4);
    copy(queue, late, view(copied));
    EXPECT_THAT(copied, ElementsAre(2, 4, 6, 3));
  }
}

TEST_P(CudaInterop, ReturnsBeforeTheWorkHasEnded) {
  Stream own = own_stream();
  Queue queue = cuda::adopt(own.get());
  Array<float> array{device(), {1000}};
  fill(queue, array, 1.0F).wait();
  hold_up(own.get());
  const Event filled = fill(queue, array, 2.0F);
  EXPECT_FALSE(filled.done());
  own.reset();
  filled.wait();
  queue.wait();
  Queue other{device()};
  EXPECT_EQ(sum(other, array), 2000);
}

TEST_P(CudaInterop, HandsOutItsOwn) {
  Queue queue{device()};
  Array<float> array{device(), {5}};
  fill(queue, array, 1.0F);
  cudaStream_t stream = cuda::stream_of(queue);
  scan(queue, array, array);
  EXPECT_THAT(read(stream, cuda::pointer_of(array.view().slice(0, 2, 3)), 3), ElementsAre(2, 3, 4));
}

TEST_P(CudaInterop, ReusesNoMemoryThatTheCallerMayStillWrite) {
  const Stream own = own_stream();
  Queue queue{device()};
  {
    Array<float> lent{device(), {777}};
    fill(queue, lent, 1.0F).wait();
    hold_up(own.get());
    cudaMemsetAsync(cuda::pointer_of(lent.view()), 0, 777 * 4, own.get());
  }
  Array<float> next{device(), {777}};
  fill(queue, next, 1.0F).wait();
  cudaStreamSynchronize(own.get());
  EXPECT_EQ(sum(queue, next), 777);
}

TEST_P(CudaInterop, TakesManagedAndStreamOrderedMemory) {
  const Stream own = own_stream();
  Queue queue = cuda::adopt(own.get());
  float *managed = nullptr, *pooled = nullptr;
  ASSERT_EQ(cudaMallocManaged(&managed, 16), cudaSuccess);
  ASSERT_EQ(cudaMallocAsync(&pooled, 16, own.get()), cudaSuccess);
  fill(queue, cuda::view(pooled, {4}), 3.0F);
  scan(queue, cuda::view(pooled, {4}), cuda::view(managed, {4}));
  cudaFreeAsync(pooled, own.get());
  EXPECT_THAT(read(own.get(), managed, 4), ElementsAre(0, 3, 6, 9));
  cudaFree(managed);

  // The host's view and the card's are of the same bytes, which pass in several bands.
  const Shape shape{3000, 1000};
  ASSERT_EQ(cudaMallocManaged(&managed, 4 * shape.size()), cudaSuccess);
  const Pipeline shift = Pipeline{}.correlate({{1}, {0}, {0}}, Border::zero);
  for (std::int64_t row = 0; row < 3000; ++row) std::fill_n(managed + row * 1000, 1000, row);
  filter(queue, shift, view(managed, shape), cuda::view(managed, shape));
  filter(queue, shift, cuda::view(managed, shape), view(managed, shape)).wait();
  for (std::int64_t row = 2; row < 3000; ++row) ASSERT_EQ(managed[row * 1000], row - 2);
  cudaFree(managed);
}

TEST_P(CudaInterop, RefusesWhatCannotServe) {
  const auto refusal = [](const char* cause) {
    return ThrowsMessage<InputError>(HasSubstr(cause));
  };
  std::array<float, 4> host{};
  const auto values = memory<float>(4);
  EXPECT_THAT([&] { cuda::view(host.data(), {4}); }, refusal("not to a card's memory"));
  EXPECT_THAT([&] { cuda::view(values.get(), {1 << 30}); }, refusal("reach past"));

  const Stream own = own_stream();
  Queue adopted = cuda::adopt(own.get());
  Queue lender{device()};
  const View view = cuda::view(values.get(), {4});
  for (const auto& shared : {std::pair{&adopted, own.get()}, {&lender, cuda::stream_of(lender)}}) {
    Queue& queue = *shared.first;
    cudaStreamBeginCapture(shared.second, cudaStreamCaptureModeGlobal);
    EXPECT_THAT([&] { fill(queue, view, 1.0F); }, refusal("being captured"));
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(shared.second, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
    fill(queue, view, 1.0F);
    EXPECT_EQ(sum(queue, view), 4);
  }
}

INSTANTIATE_TEST_SUITE_P(, CudaInterop, testing::Values("cuda"), device_label);

}  // namespace
}  // namespace heddle::test
