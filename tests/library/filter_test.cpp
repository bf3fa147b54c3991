// Filters with answers worked out by hand, most of them faults that similar libraries have shipped.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "support/devices.hpp"
#include "support/filter_cases.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;
using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

class Filter : public OnEachDevice {
 protected:
  template <class Out, class In>
  static std::vector<Out> run(const Pipeline& pipeline, const std::vector<In>& input,
                              const Shape& shape) {
    const Shape output_shape = pipeline.output_shape(shape);
    std::vector<Out> output(output_shape.size());
    Queue queue{device()};
    filter(queue, pipeline, view(input, shape), view(output, output_shape)).wait();
    return output;
  }

  /// Runs on a copy of `block` in the device's own memory, through the views that `cut` makes of
  /// it.
  template <class Cut>
  static void run_within(const Pipeline& pipeline, const View& block, const Cut& cut) {
    const View resident = allocate(device(), block.dtype(), block.shape());
    const auto [input, output] = cut(resident);
    Queue queue{device()};
    upload(queue, block, resident);
    filter(queue, pipeline, input, output);
    download(queue, resident, block).wait();
  }
};

TEST_P(Filter, BordersMeanWhatTheyDoInSciPy) {
  const auto three_before = [](Border border) {
    return run<float>(Pipeline{}.separable({1, 0, 0, 0, 0, 0, 0}, {1}, border), Floats{1, 2, 3, 4},
                      {1, 4});
  };
  EXPECT_THAT(three_before(Border::mirror), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(three_before(Border::reflect), ElementsAre(3, 2, 1, 1));
  EXPECT_THAT(three_before(Border::nearest), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(three_before(Border::wrap), ElementsAre(2, 3, 4, 1));
  EXPECT_THAT(three_before(Border::zero), ElementsAre(0, 0, 0, 1));
}

TEST_P(Filter, EvenKernelsAreAnchoredAsInSciPy) {
  const Floats impulse{0, 1, 0, 0};
  EXPECT_THAT(run<float>(Pipeline{}.correlate({{1, 2}}, Border::zero), impulse, {1, 4}),
              ElementsAre(0, 2, 1, 0));
  EXPECT_THAT(run<float>(Pipeline{}.convolve({{1, 2}}, Border::zero), impulse, {1, 4}),
              ElementsAre(1, 2, 0, 0));
}

TEST_P(Filter, RoundsHalfToEvenAndSaturates) {
  const Floats values{0.5, 1.5, 2.5,      254.5,     255.5,       -0.6F,
                      7e4, 3e9, infinity, -infinity, not_a_number};
  const Shape shape{1, 11};
  EXPECT_THAT(run<std::uint8_t>({}, values, shape),
              ElementsAre(0, 2, 2, 254, 255, 0, 255, 255, 255, 0, 0));
  EXPECT_THAT(run<std::uint16_t>({}, values, shape),
              ElementsAre(0, 2, 2, 254, 256, 0, 65535, 65535, 65535, 0, 0));
}

TEST_P(Filter, NanDoesNotSpreadThroughAZeroWeight) {
  EXPECT_THAT(run<float>(Pipeline{}.correlate({{0, 1, 0}}), Floats{1, not_a_number, 3}, {1, 3}),
              ElementsAre(1, IsNan(), 3));
}

TEST_P(Filter, ABoxOfHugeValuesStaysFinite) {
  EXPECT_THAT(run<float>(Pipeline{}.box(3), Floats(9, 3e38F), {3, 3}),
              Each(testing::FloatEq(3e38F)));
}

TEST_P(Filter, AViewDoesNotReadItsParent) {
  Bytes image(std::size_t{16} * 16, 255);
  for (std::size_t y = 4; y < 12; ++y) std::fill_n(&image[y * 16 + 4], 8, 0);
  const Bytes before = image;
  const auto middle = [](const View& all) {
    const View part = all.slice(0, 4, 8).slice(1, 4, 8);
    return std::pair{part, part};
  };
  const View all = view(image, {16, 16});
  Queue queue{device()};
  filter(queue, Pipeline{}.gaussian(1, 5), middle(all).first, middle(all).second).wait();
  EXPECT_EQ(image, before);
  run_within(Pipeline{}.gaussian(1, 5), all, middle);
  EXPECT_EQ(image, before);
}

TEST_P(Filter, NothingIsReadBeforeOrAfterTheInput) {
  // The image fills its pages exactly, between others that cannot be read.
  constexpr std::int64_t guard = 1 << 16;
  auto* pages = static_cast<std::byte*>(
      mmap(nullptr, 5 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + guard, 3 * guard, PROT_READ | PROT_WRITE), 0);
  Queue queue{device()};
  const bool all = device().id() == "cpu";
  for (const DType dtype : {DType::f32, DType::u8}) {
    for (std::int64_t channels = all ? 1 : 3; channels <= (all ? 4 : 3); ++channels) {
      const Shape shape{16, 3 * guard / 16 / channels / size_of(dtype), channels};
      const View input{pages + guard, dtype, shape};
      copy_now(random_image(dtype, shape, 1), input);
      std::vector pipelines{Pipeline{}.mix(Floats(channels, 0.25F)).sobel()};
      for (std::int64_t size = 2; size < (all ? 20 : 3); ++size)
        pipelines.push_back(Pipeline{}.box(size));
      for (const Pipeline& pipeline : pipelines) {
        const View output = allocate(dtype, pipeline.output_shape(shape));
        filter(queue, pipeline, input, output).wait();
        EXPECT_TRUE(verify(pipeline, input, output).passed());
      }
    }
  }
  munmap(pages, 5 * guard);
}

TEST_P(Filter, BoxesThatShareTheirSumsConform) {
  const bool all = device().id() == "cpu";
  constexpr std::array borders{Border::mirror, Border::wrap, Border::zero, Border::nearest,
                               Border::reflect};
  // On a GPU these are a fused step, a fused pair with taps left over, and a window in pieces.
  std::vector<std::int64_t> sizes{9, 23, 131};
  Queue queue{device()};
  for (std::int64_t size = 8; all && size < 70; ++size) sizes.push_back(size);
  if (all) sizes.insert(sizes.end(), {256, 257, 400});
  for (const std::int64_t size : sizes) {
    const Shape shape{size % 3 == 0 ? 11 : 150, 290, 1 + size % 4};
    const Pipeline box = Pipeline{}.box(size, borders[size % 5]);
    const FilterCase test{"box " + std::to_string(size),
                          size % 2 == 0 ? box.box(10, borders[size % 3]) : box, shape};
    EXPECT_TRUE(conforms(test, device(), run_on(queue)));
    if (!all) continue;
    // Integers may take a running sum, which must not show.
    for (const DType dtype : {DType::u8, DType::u16}) {
      const View whole = random_image(dtype, shape, 1);
      const View output = allocate(DType::f32, shape);
      const View expected = allocate(DType::f32, shape);
      filter(queue, test.pipeline, whole, output);
      filter(queue, Pipeline{}, whole, expected);
      filter(queue, test.pipeline, expected, expected).wait();
      EXPECT_EQ(std::memcmp(output.data(), expected.data(), output.bytes()), 0) << size;
    }
  }
}

TEST_P(Filter, SixteenBitValuesDoNotClip) {
  EXPECT_THAT(run<std::uint16_t>(Pipeline{}.gaussian(2, 9),
                                 std::vector<std::uint16_t>(10000, 65535), {100, 100}),
              Each(65535));
}

TEST_P(Filter, OddWidthsWithThreeChannelsHaveNoStripes) {
  constexpr std::size_t row = std::size_t{641} * 3;
  Bytes image(37 * row);
  for (std::size_t y = 0; y < 37; ++y) std::fill_n(&image[y * row], row, 6 * y);
  const Bytes result = run<std::uint8_t>(Pipeline{}.gaussian(0.8), image, {37, 641, 3});
  for (std::size_t y = 0; y < 37; ++y)
    EXPECT_THAT(std::span(&result[y * row], row), Each(result[y * row]));
  EXPECT_EQ(result[18 * row], 108);
}

TEST_P(Filter, EveryKernelLengthIsAccepted) {
  // A GPU that compiles slowly takes a sample, unless the full table is asked for.
  const bool all = device().id() == "cpu" || scaled(1) > 1;
  for (std::int64_t n = 1; n <= 100; n += all ? 1 : 33) {
    for (const Kernel& ones : {Kernel{1, n, Floats(n, 1)}, Kernel{n, 1, Floats(n, 1)}}) {
      EXPECT_EQ(
          run<float>(Pipeline{}.correlate(ones, Border::zero), Floats(10000, 1), {100, 100})[5050],
          n);
    }
  }
}

TEST_P(Filter, RowTimesStrideMayPass32Bits) {
  constexpr std::int64_t stride = 1 << 20;
  const auto narrow = [](const View& all, std::int64_t first) { return all.slice(1, first, 100); };
  Queue queue{device()};
  // Only the touched pages of the host's block become real.
  const auto sparse = std::make_unique_for_overwrite<std::uint8_t[]>(2100 * stride);
  std::vector blocks{view(sparse.get(), {2100, stride})};
  if (device().id() != "cpu") blocks.push_back(allocate(device(), DType::u8, {2100, stride}));
  for (const View& block : blocks) {
    Bytes result(std::size_t{2100} * 100);
    fill(queue, narrow(block, 0), std::uint8_t{7});
    filter(queue, Pipeline{}.gaussian(1, 3), narrow(block, 0), view(result, {2100, 100})).wait();
    EXPECT_THAT(result, Each(7));
    upload(queue, view(result, {2100, 100}), narrow(block, 0));
    filter(queue, Pipeline{}.scale(2), view(result, {2100, 100}), narrow(block, 128));
    download(queue, narrow(block, 128), view(result, {2100, 100})).wait();
    EXPECT_THAT(result, Each(14));
  }
}

TEST_P(Filter, AnImageMayBeSmallerThanATileOrTheKernel) {
  const Pipeline blur = Pipeline{}.gaussian(3, 15);
  Queue queue{device()};
  for (const Shape& shape : {Shape{1, 1}, Shape{7, 1}, Shape{1, 7}, Shape{217, 130}}) {
    EXPECT_THAT(run<std::uint8_t>(blur, Bytes(shape.size(), 9), shape), Each(9));
    EXPECT_TRUE(conforms(
        {"small", blur, shape, DType::u8, DType::u8, Layout::dense, Layout::dense, true, true},
        device(), run_on(queue)));
  }
}

TEST_P(Filter, AnEmptyImageIsFine) {
  for (const Shape& shape : {Shape{0, 0}, Shape{0, 5, 3}, Shape{5, 0}}) {
    EXPECT_THAT(run<float>(Pipeline{}.gray().sobel(), Floats{}, shape), testing::IsEmpty());
  }
}

TEST_P(Filter, OverlappingViewsGiveTheRightResult) {
  const Pipeline blur = Pipeline{}.gaussian(1, 5, Border::wrap);
  for (const std::int64_t shift : {0, 3}) {
    const auto cut = [&](const View& all) {
      return std::pair{all.slice(0, 0, 600), all.slice(0, shift, 600)};
    };
    const View original = random_image(DType::f32, {603, 500}, 1);
    const View on_host = random_image(DType::f32, {603, 500}, 1);
    const View on_device = random_image(DType::f32, {603, 500}, 1);
    Queue queue{device()};
    filter(queue, blur, cut(on_host).first, cut(on_host).second).wait();
    run_within(blur, on_device, cut);
    EXPECT_TRUE(verify(blur, cut(original).first, cut(on_host).second).passed());
    EXPECT_TRUE(same_bits(on_host, on_device));
  }
}

TEST_P(Filter, FusedStagesEqualTheSameStagesOneByOne) {
  const Shape shape{37, 53};
  const View noise = random_image(DType::f32, shape, 2);
  Floats input(shape.size());
  copy_now(noise, view(input, shape));
  const std::array<std::function<Pipeline(const Pipeline&)>, 4> stages{
      [](auto& p) { return p.correlate({{1, -2}, {3, 0.5}}, Border::reflect); },
      [](auto& p) { return p.scale(0.3F, 11); }, [](auto& p) { return p.sobel(Border::zero); },
      [](auto& p) { return p.box(3, Border::wrap); }};
  Pipeline fused;
  Floats stepwise = input;
  for (const auto& stage : stages) {
    fused = stage(fused);
    stepwise = run<float>(stage({}), stepwise, shape);
  }
  EXPECT_EQ(run<float>(fused, input, shape), stepwise);
}

TEST_P(Filter, APipelineMayHaveManyStages) {
  Pipeline pipeline;
  for (int i = 0; i < 48; ++i) pipeline = pipeline.scale(1, 1);
  EXPECT_THAT(run<float>(pipeline, Floats{1, 2}, {1, 2}), ElementsAre(49, 50));
}

#if defined(__x86_64__)
TEST_P(Filter, SubnormalsSurviveAProgramThatFlushesThem) {
  const Floats tiny(64, 0x1p-140F);
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | 0x8040);
  const Floats result = run<float>(Pipeline{}.scale(2), tiny, {8, 8});
  _mm_setcsr(mode);
  EXPECT_THAT(result, Each(0x1p-139F));
}
#endif

TEST_P(Filter, AnImageMayPass2To31Samples) {
  if (device().info().kind == "cpu" && device().id() != "cpu")
    GTEST_SKIP() << "too slow on this device";
  const Shape shape{33000, 66001};
  const View input = allocate(device(), DType::u8, shape);
  const View output = allocate(device(), DType::u8, shape);
  const View tail = random_image(DType::u8, shape.with(0, 8), 3);
  const Pipeline blur = Pipeline{}.box(3);
  Queue queue{device()};
  fill(queue, input, std::uint8_t{0});
  upload(queue, tail, input.slice(0, shape[0] - 8, 8));
  filter(queue, blur, input, output).wait();
  // Rows of zeros come before the tail, so this part's own top edge changes nothing.
  EXPECT_TRUE(
      verify(blur, input.slice(0, shape[0] - 12, 12), output.slice(0, shape[0] - 12, 12)).passed());
}

INSTANTIATE_TEST_SUITE_P(, Filter, testing::ValuesIn(device_ids()), device_label);

}  // namespace
}  // namespace heddle::test
