// Arrays, copies and fills.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "core/strided.hpp"
#include "gpu/backend.hpp"
#include "support/devices.hpp"
#include "support/filter_cases.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Memory : public OnEachDevice {};

TEST_P(Memory, CopiesBetweenAnyLayouts) {
  std::mt19937 engine{7};
  const auto below = [&](std::int64_t count) {
    return static_cast<std::int64_t>(engine() % count);
  };
  Queue queue{device()};
  for (int round = 0; round < scaled(40); ++round) {
    const auto dtype = static_cast<DType>(below(10));
    // Now and then large enough for several bands.
    const Shape shape{1 + below(round % 8 == 0 ? 3000 : 9), 1 + below(300), 1 + below(4)};
    const auto image = [&] {
      const auto layout = static_cast<Layout>(below(layout_count));
      return GuardedArray{dtype, shape, layout,
                          below(3) > 0 ? std::optional{device()} : std::nullopt};
    };
    const View samples = random_image(dtype, shape, round);
    GuardedArray source = image();
    const GuardedArray target = image();
    source.assign(samples);
    copy(queue, source.view(), target.view()).wait();
    EXPECT_TRUE(same_bits(target.samples(), samples)) << "round " << round;
    EXPECT_TRUE(target.guards_intact()) << "round " << round;
  }
}

TEST_P(Memory, FillsAnyLayout) {
  Queue queue{device()};
  for (int layout = 0; layout < layout_count; ++layout) {
    visit_real(std::array{DType::u8, DType::i16, DType::f64}[layout % 3], [&]<class T>(T /*zero*/) {
      const GuardedArray image{dtype_of<T>, {5, 12, 4}, static_cast<Layout>(layout), device()};
      const auto value = static_cast<T>(-1234);
      fill(queue, image.view(), value).wait();
      const View samples = image.samples();
      EXPECT_THAT(std::span(reinterpret_cast<const T*>(samples.data()), 240), Each(value));
      EXPECT_TRUE(image.guards_intact());
    });
  }
}

TEST_P(Memory, ScalarsAndEmptyArraysAreCopiedAndFilled) {
  Queue queue{device()};
  for (const Shape& shape : {Shape{std::span<const std::int64_t>{}}, Shape{0}, Shape{3, 0, 2}}) {
    Array<double> first{device(), shape};
    Array<double> second{device(), shape};
    std::vector<double> values(shape.size());
    upload(queue, view(values, shape), first);
    fill(queue, first, 7.0);
    copy(queue, first, second);
    download(queue, second, view(values, shape)).wait();
    EXPECT_EQ(values, std::vector<double>(shape.rank() == 0 ? 1 : 0, 7));
  }
}

TEST_P(Memory, ACopyMayOverlapItself) {
  std::vector<std::uint32_t> values(100'000);
  std::iota(values.begin(), values.end(), 0);
  Array<std::uint32_t> array{device(), {100'000}};
  Queue queue{device()};
  upload(queue, view(values, array.shape()), array);
  copy(queue, array.view().slice(0, 0, 99'999), array.view().slice(0, 1, 99'999));
  download(queue, array, view(values, array.shape())).wait();
  std::vector<std::uint32_t> expected(100'000);
  std::iota(expected.begin() + 1, expected.end(), 0);
  EXPECT_EQ(values, expected);
}

TEST_P(Memory, PageLockedArraysGiveTheSameResult) {
  const Shape shape{1500, 1001};
  const Pipeline blur = Pipeline{}.box(5, Border::wrap);
  HostArray<float> input{device(), shape};
  HostArray<float> output{device(), shape};
  const View expected = allocate(DType::f32, shape);
  copy_now(random_image(DType::f32, shape, 1), input);
  Queue queue{device()};
  Queue cpu{"cpu"};
  filter(queue, blur, input, output).wait();
  filter(cpu, blur, input, expected).wait();
  EXPECT_TRUE(same_bits(output, expected));
}

TEST_P(Memory, AnArrayMayBeDroppedWhileInUse) {
  const Shape shape{200, 200};
  const Pipeline blur = Pipeline{}.box(3);
  std::array queues{Queue{device()}, Queue{device()}};
  std::vector<Array<float>> results;
  for (int i = 0; i < 40; ++i) {
    Array<float> scratch{device(), shape};
    fill(queues[i % 2], scratch, static_cast<float>(9 * i));
    filter(queues[i % 2], blur, scratch, results.emplace_back(device(), shape));
  }
  for (int i = 0; i < 40; ++i) {
    std::vector<float> values(shape.size());
    download(queues[i % 2], results[i], view(values, shape)).wait();
    EXPECT_THAT(values, Each(testing::FloatEq(static_cast<float>(9 * i))));
  }
}

TEST_P(Memory, TooLargeAnArrayIsAnErrorAndTheDeviceGoesOn) {
  EXPECT_THAT([] { (Array<float>{device(), {1 << 24, 1 << 24}}); },
              ThrowsMessage<DeviceError>(HasSubstr(device().id())));
  Queue queue{device()};
  Array<float> small{device(), {4}};
  std::vector<float> values(4);
  fill(queue, small, 2.0F);
  download(queue, small, view(values, {4})).wait();
  EXPECT_THAT(values, Each(2));
}

INSTANTIATE_TEST_SUITE_P(, Memory, testing::ValuesIn(device_ids()), device_label);

class GpuMemory : public OnEachDevice {};

TEST_P(GpuMemory, IsReusedOnceItIsFree) {
  const View first = allocate(device(), DType::u8, {12345});
  const driver::Buffer* dropped = &gpu::buffer_of(allocate(device(), DType::u8, {12345}));
  EXPECT_NE(dropped, &gpu::buffer_of(first));
  // Other sizes, so that the heap cannot give the same address by chance.
  const View other = allocate(device(), DType::u8, {999});
  Queue{device(), {.blocking = true}}.wait();
  std::vector<View> again;
  std::vector<const driver::Buffer*> buffers;
  for (int i = 0; i < 2; ++i)
    buffers.push_back(&gpu::buffer_of(again.emplace_back(allocate(device(), DType::u8, {12340}))));
  EXPECT_THAT(buffers, testing::Contains(dropped));
}

TEST_P(GpuMemory, IsRefusedByAnotherDeviceAndByTheHost) {
  Array<float> array{device(), {4, 4}};
  Queue cpu{"cpu"};
  EXPECT_THAT([&] { filter(cpu, {}, array, array); },
              ThrowsMessage<InputError>(HasSubstr(device().id())));
  EXPECT_THAT([&] { (void)array.view().data(); }, ThrowsMessage<InputError>(HasSubstr("download")));
}

TEST_P(GpuMemory, IsCopiedToEveryOtherDevice) {
  const View samples = random_image(DType::u16, {31, 17}, 5);
  const View source = allocate(device(), DType::u16, {31, 17});
  Queue queue;
  upload(queue, samples, source);
  for (const Device& other : devices()) {
    const View target = allocate(other, DType::u16, {31, 17});
    const View back = allocate(DType::u16, {31, 17});
    copy(queue, source, target);
    download(queue, target, back).wait();
    EXPECT_TRUE(same_bits(back, samples)) << other.id();
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuMemory, testing::ValuesIn(gpu_ids()), device_label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(GpuMemory);

}  // namespace
}  // namespace heddle::test
