// The caller's OpenCL queues and buffers in Heddle, and the reverse.
#include "heddle/opencl.hpp"

#include <CL/cl.h>
#include <gmock/gmock.h>

#include "every_op.hpp"
#include "support/devices.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Memory = std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)>;
using OwnQueue = std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)>;

class OpenClInterop : public OnEachDevice {
 protected:
  static cl_context context() {
    cl_device_id id = opencl::id_of(device());
    static cl_context made = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    return made;
  }
  static OwnQueue own_queue(cl_context in = context(), cl_command_queue_properties properties = 0) {
    return {clCreateCommandQueue(in, opencl::id_of(device()), properties, nullptr),
            clReleaseCommandQueue};
  }
  static Memory buffer(std::size_t bytes) {
    return {clCreateBuffer(context(), CL_MEM_READ_WRITE, bytes, nullptr, nullptr),
            clReleaseMemObject};
  }
  static std::vector<float> read(cl_command_queue queue, opencl::Place place, std::size_t count) {
    std::vector<float> values(count);
    EXPECT_EQ(clEnqueueReadBuffer(queue, place.buffer, CL_TRUE, place.offset, 4 * count,
                                  values.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return values;
  }
};

TEST_P(OpenClInterop, RunsEveryOpOnTheCallersBuffers) {
  Queue queue = opencl::adopt(own_queue().get());
  expect_every_op_right(queue, [&](DType dtype, const Shape& shape) {
    const std::int64_t each = size_of(dtype);
    return opencl::view(queue.device(), {buffer((shape.size() + 1) * each).get(), each}, dtype,
                        shape, dense_strides(shape, each));
  });
}

TEST_P(OpenClInterop, KeepsTheOrderOfTheCallersQueue) {
  const OwnQueue own = own_queue();
  Queue queue = opencl::adopt(own.get());
  const Memory memory = buffer(16);
  const std::array values{1.0F, 2.0F, 3.0F, 4.0F};
  clEnqueueWriteBuffer(own.get(), memory.get(), CL_FALSE, 0, 16, values.data(), 0, nullptr,
                       nullptr);
  // Made apart, so that only the handle shows the overlap.
  const View head = opencl::view<float>(queue.device(), memory.get(), {3});
  const View tail = opencl::view<float>(opencl::device_of(own.get()), memory.get(), {3}, 4);
  copy(queue, head, tail);
  add(queue, tail, tail, head);
  EXPECT_THAT(read(own.get(), {memory.get()}, 4), ElementsAre(2, 4, 6, 3));
  EXPECT_EQ(queue.explain([&] { add(queue, tail, tail, head); }).at(0).chosen.at(0),
            queue.device().id());
}

TEST_P(OpenClInterop, SeesThroughSubBuffers) {
  Queue queue = opencl::adopt(own_queue().get());
  const Memory whole = buffer(8192);
  const cl_buffer_region region{4096, 16};
  const Memory part{
      clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
      clReleaseMemObject};
  const opencl::Place place =
      opencl::place_of(opencl::view<float>(queue.device(), part.get(), {3}, 4));
  EXPECT_EQ(place.buffer, whole.get());
  EXPECT_EQ(place.offset, 4100);
}

TEST_P(OpenClInterop, HandsOutItsOwn) {
  Queue queue{device()};
  Array<float> array{device(), {5}};
  fill(queue, array, 1.0F);
  cl_command_queue handle = opencl::queue_of(queue);
  scan(queue, array, array);
  EXPECT_THAT(read(handle, opencl::place_of(array.view().slice(0, 2, 3)), 3), ElementsAre(2, 3, 4));
  EXPECT_EQ(opencl::device_of(own_queue(opencl::context_of(device())).get()), device());
}

TEST_P(OpenClInterop, RefusesWhatCannotServe) {
  const auto refusal = [](const char* cause) {
    return ThrowsMessage<InputError>(HasSubstr(cause));
  };
  Queue queue = opencl::adopt(own_queue().get());
  const Memory memory = buffer(16);
  EXPECT_THAT([&] { opencl::view<float>(queue.device(), memory.get(), {4}, 4); },
              refusal("past the buffer"));
  EXPECT_THAT([&] { opencl::view(queue.device(), {memory.get()}, DType::f32, {2}, {-4}); },
              refusal("past the buffer"));
  EXPECT_THAT([&] { opencl::view<float>(device(), memory.get(), {4}); }, refusal("context"));
  Array<float> stranger{device(), {4}};
  EXPECT_THAT([&] { add(queue, stranger, stranger, stranger); }, refusal("copy that first"));
  EXPECT_THAT([&] { opencl::place_of(allocate(DType::u8, {1})); }, refusal("not of an array"));
  Queue automatic{"auto"};
  EXPECT_THAT([&] { opencl::queue_of(automatic); }, refusal("names a device"));
  if (const OwnQueue loose = own_queue(context(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_THAT([&] { opencl::adopt(loose.get()); }, refusal("out of order"));
  }
}

INSTANTIATE_TEST_SUITE_P(, OpenClInterop, testing::Values("opencl"), device_label);

}  // namespace
}  // namespace heddle::test
