// Seeded sorts, scans and searches on every device, against the reference.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/instruction_sets.hpp"
#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

constexpr std::array key_types{DType::u32, DType::f64, DType::i32,
                               DType::u64, DType::f32, DType::i64};
constexpr int spreads = 10;

/// Keys as they come in practice, and as they are hard for a radix sort.
View random_keys(DType dtype, std::int64_t count, int spread, Dice& dice) {
  View keys = allocate(dtype, {count});
  const auto any = [&] {
    return static_cast<std::uint64_t>(dice.below(1LL << 32)) << 32 | dice.below(1LL << 32);
  };
  const std::array<std::uint64_t, 5> few{any(), any(), any(), any(), 0};
  const std::int64_t shift = dice.below(20);
  visit_real(dtype, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const auto of_bits = [](std::uint64_t bits) {
      T value;
      std::memcpy(&value, &bits, sizeof value);
      return value;
    };
    for (std::int64_t i = 0; i < count; ++i) {
      T& key = reinterpret_cast<T*>(keys.data())[i];
      switch (spread) {
        case 0: key = of_bits(any()); break;
        case 1: key = static_cast<T>(dice.below(4096)); break;
        case 2: key = static_cast<T>(i >> shift % 2); break;
        case 3: key = static_cast<T>((count - i) >> shift % 2); break;
        case 4: key = of_bits(few[dice.below(5)]); break;
        case 5: key = of_bits(any() >> dice.below(64)); break;
        case 6: key = of_bits(few[0]); break;
        case 7: key = of_bits(few[0] ^ dice.below(200) << shift); break;
        case 8: key = static_cast<T>(dice.below(2'000'001) - 1'000'000) / 4; break;
        default:
          key = dice.one_of<T>({0, static_cast<T>(-0.0), 1, static_cast<T>(-1), Limits::max(),
                                Limits::lowest(), Limits::infinity(),
                                static_cast<T>(-Limits::infinity()), Limits::quiet_NaN(),
                                Limits::denorm_min(), of_bits(~0ULL)});
      }
    }
  });
  return keys;
}

class SortConformance : public OnEachDevice {
 protected:
  static int length(int usual, int if_emulated) {
    return scaled(is_emulated() ? if_emulated : usual);
  }

  static std::int64_t draw_count(Dice& dice, std::int64_t side) {
    const auto count =
        static_cast<std::int64_t>(std::pow(side * side, std::pow(dice.fraction(), 0.25)));
    return dice.below(20) == 0
               ? dice.below(3)
               : (dice.below(4) == 0 && count > 512 ? count / 512 * 512 + dice.below(3) - 1
                                                    : count);
  }

  static void expect_sort(int index, std::int64_t side, Queue& queue, std::int64_t least = 0) {
    Dice dice{static_cast<std::uint32_t>(index)};
    const DType dtype = key_types[index % (is_emulated() ? 2 : key_types.size())];
    const std::int64_t count = least + draw_count(dice, side);
    const int spread = static_cast<int>(dice.below(spreads));
    const View keys = random_keys(dtype, count, spread, dice);
    SortOptions options{.descending = dice.below(2) == 0};
    if (dtype <= DType::u64 && dice.below(3) == 0) {
      options.end_bit = dice.below(8 * size_of(dtype) + 1);
      options.first_bit = dice.below(*options.end_bit + 1);
    }
    const std::int64_t form = dice.below(4);
    SCOPED_TRACE(fmt::format("case {}: {} {} keys, spread {}, form {}", index, count,
                             name_of(dtype), spread, form));

    // Values that are all different show whether equal keys kept their order.
    const View values = random_keys(dice.one_of({DType::f32, DType::u64}), count, 0, dice);
    const GuardedArray in = placed_by_chance(keys, device(), dice);
    const GuardedArray apart = placed_by_chance(keys, device(), dice);
    const GuardedArray& out = dice.below(2) == 0 ? in : apart;
    const GuardedArray carried = placed_by_chance(
        form == 1 ? allocate(dice.one_of({DType::u32, DType::i64}), {count}) : values, device(),
        dice);
    const GuardedArray elsewhere = placed_by_chance(values, device(), dice);
    const GuardedArray& delivered = dice.below(2) == 0 ? carried : elsewhere;
    Verification check;
    if (form == 0) {
      sort(queue, in.view(), out.view(), options).wait();
      check = verify_sort(keys, out.samples(), options);
    } else if (form == 1) {
      argsort(queue, in.view(), carried.view(), options).wait();
      check = verify_argsort(keys, carried.samples(), options);
    } else {
      sort(queue, in.view(), carried.view(), out.view(), delivered.view(), options).wait();
      check = verify_sort(keys, values, out.samples(), delivered.samples(), options);
    }
    EXPECT_TRUE(check.passed()) << to_string(check);
    EXPECT_TRUE(out.guards_intact() && carried.guards_intact() && delivered.guards_intact());
    EXPECT_TRUE((&out == &in && form != 1) || same_bits(in.samples(), keys));
  }

  static void expect_scan(int index, std::int64_t side, Queue& queue) {
    Dice dice{static_cast<std::uint32_t>(index)};
    const auto dtype = static_cast<DType>(9 - index % 10);
    const std::int64_t count = draw_count(dice, side);
    const View input = dtype >= DType::f32
                           ? random_numbers(dtype, {count}, dice, dice.below(5) == 0)
                           : random_keys(dtype, count, 0, dice);
    const GuardedArray in = placed_by_chance(input, device(), dice);
    const GuardedArray apart = placed_by_chance(input, device(), dice);
    const GuardedArray& out = dice.below(2) == 0 ? in : apart;
    const GuardedArray total = placed_by_chance(allocate(dtype, {1}), device(), dice);
    const ScanOptions options{dice.below(2) == 0,
                              dice.below(4) > 0 ? std::optional{total.view()} : std::nullopt};
    scan(queue, in.view(), out.view(), options).wait();
    const Verification check = verify_scan(input, out.view(), options);
    EXPECT_TRUE(check.passed()) << "case " << index << ", " << count << ' ' << name_of(dtype)
                                << ": " << to_string(check);
    EXPECT_TRUE(out.guards_intact() && total.guards_intact()) << index;
  }

  static std::int64_t short_side() { return setting("HEDDLE_TEST_SIDE", 300); }
};

TEST_P(SortConformance, ShortSorts) {
  Queue queue{device()};
  for (int index = 0; index < length(400, 30); ++index) expect_sort(index, short_side(), queue);
}

TEST_P(SortConformance, LongSorts) {
  Queue queue{device()};
  for (int index = 1000; index < 1000 + length(48, 4); ++index)
    expect_sort(index, is_emulated() ? 700 : 1700, queue);
}

TEST_P(SortConformance, WithEachInstructionSet) {
  if (device().id() != "cpu") GTEST_SKIP() << "only the CPU has them";
  Queue queue{device()};
  with_each_instruction_set([&] {
    for (int index = 3000; index < 3000 + scaled(200); ++index) {
      expect_sort(index, 150, queue);
      expect_scan(index, 150, queue);
    }
  });
}

TEST_P(SortConformance, SortsInTheLongestTiles) {
  if (!device().id().starts_with("cuda")) GTEST_SKIP() << "only CUDA has them";
  Queue queue{device()};
  for (int index = 2000; index < 2012; ++index)
    expect_sort(index, 300, queue, 45'000LL * device().info().units);
}

TEST_P(SortConformance, ShortScans) {
  Queue queue{device()};
  for (int index = 0; index < length(200, 20); ++index)
    expect_scan(index, short_side() + 100, queue);
}

TEST_P(SortConformance, LongScans) {
  Queue queue{device()};
  for (int index = 1000; index < 1000 + length(20, 3); ++index) expect_scan(index, 3000, queue);
}

TEST_P(SortConformance, ShortSearches) {
  Queue queue{device()};
  for (int index = 0; index < length(120, 6); ++index) {
    Dice dice{static_cast<std::uint32_t>(index)};
    const DType dtype = key_types[index % key_types.size()];
    const int spread = dice.one_of({0, 1, 1, 2, 4, 8, 9});
    const View keys = random_keys(dtype, draw_count(dice, short_side()), spread, dice);
    Queue on_cpu{"cpu"};
    sort(on_cpu, keys, keys).wait();
    const GuardedArray sorted = placed_by_chance(keys, device(), dice);
    const std::int64_t count = draw_count(dice, 70);
    const GuardedArray queries =
        placed_by_chance(random_keys(dtype, count, spread, dice), device(), dice);
    const DType counts = dice.one_of({DType::i32, DType::u64});
    const GuardedArray lower = placed_by_chance(allocate(counts, {count}), device(), dice);
    const GuardedArray upper = placed_by_chance(allocate(counts, {count}), device(), dice);
    const GuardedArray table = placed_by_chance(allocate(counts, {3, count}), device(), dice);
    lower_bound(queue, sorted.view(), queries.view(), lower.view());
    upper_bound(queue, sorted.view(), queries.view(), upper.view());
    bounds(queue, sorted.view(), table.view()).wait();
    EXPECT_TRUE(verify_lower_bound(keys, queries.view(), lower.view()).passed()) << index;
    EXPECT_TRUE(verify_upper_bound(keys, queries.view(), upper.view()).passed()) << index;
    EXPECT_TRUE(verify_bounds(keys, table.view()).passed()) << index;
    EXPECT_TRUE(lower.guards_intact() && upper.guards_intact() && table.guards_intact()) << index;
  }
}

INSTANTIATE_TEST_SUITE_P(, SortConformance, testing::ValuesIn(device_ids()), device_label);

}  // namespace
}  // namespace heddle::test
