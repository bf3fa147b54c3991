// One op cut into parts: by any shares on the CPU alone, and then across real devices.
#include "runtime/split.hpp"

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "ops/parts.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/registry.hpp"
#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Small whole numbers, whose sums and products are exact in any order.
View counts(DType dtype, const Shape& shape, Dice& dice, std::int64_t below = 8) {
  View array = allocate(dtype, shape);
  visit_dtype(dtype, [&]<class T>(T) {
    std::generate_n(reinterpret_cast<T*>(array.data()), shape.size(),
                    [&] { return static_cast<T>(static_cast<RealOf<T>>(dice.below(below))); });
  });
  return array;
}

/// An op on arrays of its own, with layouts drawn by chance.
class Drawn {
 public:
  explicit Drawn(std::uint32_t seed)
      : dice_(seed), in_place_(dice_.below(3) == 0), op(draw(seed % 8)) {}

  [[nodiscard]] testing::AssertionResult equals(const Drawn& other) const {
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      if (!arrays_[i].guards_intact() ||
          !same_bits(arrays_[i].samples(), other.arrays_[i].samples()))
        return testing::AssertionFailure() << name_of(op) << ": array " << i << " differs";
    }
    return testing::AssertionSuccess();
  }

 private:
  View keep(const ConstView& values) {
    return arrays_.emplace_back(placed_by_chance(values, Device{"cpu"}, dice_)).view();
  }
  View array(DType dtype, const Shape& shape, std::int64_t below = 8) {
    return keep(counts(dtype, shape, dice_, below));
  }
  View output_for(const View& input) {
    return in_place_ ? input : array(input.dtype(), input.shape());
  }
  std::int64_t extent(std::int64_t most) {
    return 4 + dice_.below(dice_.one_of({most, most / 30 + 1}));
  }

  Op filter() {
    const Border border = dice_.one_of(
        {Border::mirror, Border::reflect, Border::nearest, Border::wrap, Border::zero});
    Pipeline pipeline = Pipeline{}.gaussian(dice_.between(0.5, 3), border);
    if (dice_.below(2) == 0)
      pipeline = pipeline.sobel(dice_.one_of({Border::wrap, Border::mirror}));
    if (dice_.below(2) == 0) pipeline = pipeline.box(2 + dice_.below(20), border);
    const View image = array(dice_.one_of({DType::u8, DType::f32}),
                             {extent(200), extent(90), 1 + dice_.below(4)}, 256);
    return make_filter(pipeline, image, output_for(image));
  }

  Op product() {
    const DType dtype = dice_.one_of({DType::f32, DType::c128});
    const std::int64_t batch = dice_.one_of({1, 3, 20});
    const std::int64_t k = extent(30);
    const View a = array(dtype, {batch, extent(40), k});
    const View b = array(dtype, {dice_.one_of<std::int64_t>({1, batch}), k,
                                 in_place_ ? k : dice_.one_of<std::int64_t>({1, extent(40)})});
    const View c = in_place_ ? a : array(dtype, {batch, a.shape()[1], b.shape()[2]});
    return make_gemm(a, b, c, {.alpha = 2, .beta = dice_.one_of({0.0, 3.0})});
  }

  Op sort() {
    const Shape shape{extent(9000)};
    const DType dtype = dice_.one_of({DType::u32, DType::i64, DType::f32, DType::f64});
    const View keys = is_floating(dtype) ? keep(random_numbers(dtype, shape, dice_, true))
                                         : array(dtype, shape, dice_.one_of({1, 5, 1 << 30}));
    const View values = array(dice_.one_of({DType::u32, DType::i64}), shape, 1 << 30);
    const SortOptions options{dice_.below(2) == 0, dtype == DType::u32 ? dice_.one_of({0, 2}) : 0};
    if (dice_.below(3) == 0) return SortOp{keys, {}, {}, values, options};
    if (dice_.below(2) == 0) return SortOp{keys, {}, output_for(keys), {}, options};
    return SortOp{keys, values, output_for(keys), output_for(values), options};
  }

  Op search(bool buckets) {
    View keys = counts(DType::i32, {extent(3000)}, dice_, 50);
    cpu_backend().make_executor()->run(SortOp{keys, {}, keys, {}, {}}, nullptr);
    keys = keep(keys);
    if (buckets)
      return SearchOp{SearchOp::Kind::buckets, keys, {}, array(DType::i64, {3, extent(60)})};
    const View queries = array(DType::i32, {extent(3000)}, 60);
    return SearchOp{SearchOp::Kind::upper, keys, queries, output_for(queries)};
  }

  Op draw(std::uint32_t kind) {
    if (kind == 0) return filter();
    if (kind == 1) return product();
    if (kind == 2) return sort();
    if (kind <= 4) return search(kind == 3);
    if (kind == 5) {
      const View x = array(dice_.one_of({DType::u8, DType::i32, DType::f32}), {extent(9000)});
      return ScanOp{x, output_for(x), array(x.dtype(), {1}), dice_.below(2) == 0};
    }
    const Shape shape{extent(900), extent(9)};
    const View x = array(DType::f64, shape, 100);
    const View y = array(DType::f64, shape);
    if (kind == 6) return make_map(Elementwise::axpy, x, y, output_for(x), 0.1);
    return make_reduce(
        dice_.one_of({Reduction::dot, Reduction::sum, Reduction::min, Reduction::max}), x, y,
        array(DType::f64, {1}));
  }

  Dice dice_;
  bool in_place_;
  std::vector<GuardedArray> arrays_;

 public:
  Op op;
};

TEST(Parts, OfAnySharesGiveTheBitsOfTheWhole) {
  const auto cpu = cpu_backend().make_executor();
  for (int seed = 0; seed < scaled(800); ++seed) {
    const Drawn whole(seed);
    const Drawn split(seed);
    Dice dice(seed);
    std::vector<double> shares(2 + dice.below(3));
    double left = 1;
    for (double& share : shares)
      left -= share = &share == &shares.back() ? left : left * dice.one_of({0.001, 0.3, 0.5, 0.99});
    cpu->run(whole.op, nullptr);
    const bool backwards = dice.below(2) == 0;
    run_split(
        split.op, shares,
        [&](std::span<const Op> parts) {
          ASSERT_EQ(parts.size(), shares.size());
          for (std::size_t i = 0; i < parts.size(); ++i)
            cpu->run(parts[backwards ? parts.size() - 1 - i : i], nullptr);
        },
        *cpu);
    ASSERT_TRUE(split.equals(whole)) << "seed " << seed;
  }
}

TEST(Parts, OfAProductFitTheirRoomAndAddUp) {
  const auto cpu = cpu_backend().make_executor();
  for (int seed = 1; seed < scaled(400); seed += 8) {
    const Drawn whole(seed);
    const Drawn cut(seed);
    cpu->run(whole.op, nullptr);
    for_each_panel(std::get<GemmOp>(with_safe_inputs(cut.op, host_stager())), 500,
                   [&](const GemmOp& panel) {
                     EXPECT_LE(host_bytes(panel), 500);
                     cpu->run(panel, nullptr);
                   });
    ASSERT_TRUE(cut.equals(whole)) << "seed " << seed;
  }
}

TEST(Parts, OfASortInPlaceLeaveTheKeysIfOneFails) {
  const auto cpu = cpu_backend().make_executor();
  Dice dice{1};
  const View keys = counts(DType::u32, {1000}, dice, 1000);
  const View before = dense_copy(keys);
  const auto fail_after_one = [&](std::span<const Op> parts) {
    cpu->run(parts[0], nullptr);
    throw DeviceError("it broke");
  };
  EXPECT_THROW(
      run_split(SortOp{keys, {}, keys, {}, {}}, std::array{0.5, 0.5}, fail_after_one, *cpu),
      DeviceError);
  EXPECT_TRUE(same_bits(keys, before));
}

TEST(ThreadShares, LetLoopsRunSideBySide) {
  const int all = thread_count();
  const int half = std::max(all / 2, 1);
  const auto count_up = [](int first, int threads) {
    const ThreadShare share{first, threads};
    EXPECT_EQ(thread_count(), threads);
    std::vector<int> counts(100);
    for (int loop = 0; loop < 2000; ++loop) parallel_for(100, [&](std::int64_t i) { ++counts[i]; });
    EXPECT_THAT(counts, testing::Each(2000));
  };
  {
    const std::jthread other{count_up, all - half, half};
    const std::jthread overlapping{count_up, 0, all};
    count_up(0, half);
  }
  EXPECT_EQ(thread_count(), all);
}

class AList : public OnEachDevice {
 protected:
  static void expect_both(const Event& event) {
    EXPECT_THAT(event.devices(), testing::ElementsAre(Device{"cpu"}, device()));
  }

  static Queue both(QueueOptions options = {}) { return Queue{"cpu," + GetParam(), options}; }

  Dice dice_{7};
};

TEST_P(AList, FiltersWithTheSameBitsAndOneClock) {
  Queue queue = both({.timed = true});
  Queue cpu{"cpu"};
  const Pipeline pipeline = Pipeline{}.gaussian(1, Border::wrap).sobel(Border::wrap);
  const View image =
      counts(DType::u8, is_emulated() ? Shape{301, 203, 3} : Shape{3001, 2003, 3}, dice_, 256);
  const View expected = allocate(DType::u8, image.shape());
  for (int round = 0; round < 5; ++round) {
    filter(cpu, pipeline, image, expected).wait();
    const auto start = Clock::now();
    const Event event = filter(queue, pipeline, image, image);
    expect_both(event);
    EXPECT_TRUE(same_bits(image, expected));
    std::set<std::string_view> traced;
    for (const Span& span : event.spans()) {
      traced.insert(span.device);
      EXPECT_GT(span.start, start - std::chrono::milliseconds{50});
      EXPECT_LT(span.start, Clock::now() + std::chrono::milliseconds{50});
    }
    EXPECT_THAT(traced, testing::ElementsAre("cpu", device().id()));
  }
}

TEST_P(AList, SharesLinearAlgebra) {
  Queue queue = both();
  const View a = random_numbers(DType::f32, {300, 200}, dice_);
  const View c = allocate(DType::f32, {300, 300});
  expect_both(gemm(queue, a, a.transposed(), c));
  EXPECT_TRUE(verify(a, a.transposed(), c).passed());
  const View sums = allocate(DType::f32, a.shape());
  expect_both(add(queue, a, a, sums));
  EXPECT_TRUE(verify(Elementwise::add, a, a, sums).passed());
  float length = 0;
  expect_both(reduce(queue, Reduction::norm, a, {}, view(&length, {})));
  EXPECT_TRUE(verify(Reduction::norm, a, {}, length).passed());
}

TEST_P(AList, SharesSortsAndScans) {
  Queue queue = both();
  const View keys = counts(DType::u32, {12'000}, dice_, 3000);
  const View indices = allocate(DType::u32, keys.shape());
  expect_both(argsort(queue, keys, indices));
  EXPECT_TRUE(verify_argsort(keys, indices).passed());
  const View x = random_numbers(DType::f32, {100'000}, dice_);
  const View sums = allocate(DType::f32, x.shape());
  expect_both(scan(queue, x, sums));
  EXPECT_TRUE(verify_scan(x, sums).passed());
}

TEST_P(AList, GivesEveryDrawnOpTheBitsOfTheCpu) {
  if (is_emulated()) GTEST_SKIP() << "it would compile for minutes";
  Queue queue = both({.blocking = true});
  for (int seed = 0; seed < scaled(160); ++seed) {
    const Drawn whole(seed);
    const Drawn split(seed);
    cpu_backend().make_executor()->run(whole.op, nullptr);
    queue.state().submit(Op{split.op});
    ASSERT_TRUE(split.equals(whole)) << "seed " << seed;
  }
}

TEST_P(AList, RefusesWhatOneOfItsDevicesCannotDo) {
  const View a = counts(DType::f32, {2, 2}, dice_);
  Queue queue = both();
  EXPECT_THAT([&] { gemm<Engine::cblas>(queue, a, a, a); },
              ThrowsMessage<InputError>(HasSubstr(device().id())));
  EXPECT_THAT([] { Queue{"cpu, cpu"}; }, ThrowsMessage<InputError>(HasSubstr("twice")));
  EXPECT_THAT([] { Queue{"cpu,"}; }, ThrowsMessage<InputError>(HasSubstr("unknown device")));
  EXPECT_THAT([] { Queue{"cpu,reference"}; }, ThrowsMessage<InputError>(HasSubstr("reference")));
  EXPECT_THAT([] { Queue{"cpu,opencl:99"}; }, ThrowsMessage<DeviceError>(HasSubstr("opencl:99")));
}

INSTANTIATE_TEST_SUITE_P(, AList, testing::ValuesIn(gpu_ids()), device_label);

}  // namespace
}  // namespace heddle::test
