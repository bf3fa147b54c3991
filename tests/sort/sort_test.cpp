// Sorts, scans and searches with answers worked out by hand.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::uint32_t>;

template <class Range>
auto line(Range& range) {
  return view(range, {std::ssize(range)});
}

class Sorting : public OnEachDevice {
 protected:
  /// For arrays of tens of gigabytes.
  static bool is_huge() {
    return device().info().kind == "gpu" && device().info().memory_bytes > 60LL << 30;
  }

  template <class T>
  static T element(Queue& queue, const ConstView& array, std::int64_t index) {
    T value;
    copy(queue, array.slice(0, index, 1), view(&value, {1})).wait();
    return value;
  }
};

TEST_P(Sorting, IsStableBothWays) {
  Queue queue{device()};
  const Words keys{2, 1, 2, 1, 2};
  const Words values{0, 1, 2, 3, 4};
  Words sorted(5), moved(5);
  sort(queue, line(keys), line(values), line(sorted), line(moved)).wait();
  EXPECT_THAT(moved, ElementsAre(1, 3, 0, 2, 4));
  argsort(queue, line(keys), line(moved), {.descending = true}).wait();
  EXPECT_THAT(moved, ElementsAre(0, 2, 4, 1, 3));
}

TEST_P(Sorting, OrdersFloatsAsNumPyDoesAndKeepsTheirBits) {
  Queue queue{device()};
  constexpr std::uint32_t nan = 0x7fc00001, negative_nan = 0xffc00002, infinity = 0x7f800000,
                          negative_zero = 0x80000000, minus_one = 0xbf800000;
  const Words keys{negative_nan, 0, infinity, negative_zero, nan, minus_one, 0};
  Words sorted(7);
  const ConstView in{keys.data(), DType::f32, {7}};
  sort(queue, in, View{sorted.data(), DType::f32, {7}}).wait();
  EXPECT_THAT(sorted, ElementsAre(minus_one, 0, negative_zero, 0, infinity, negative_nan, nan));
  sort(queue, in, View{sorted.data(), DType::f32, {7}}, {.descending = true}).wait();
  EXPECT_THAT(sorted, ElementsAre(negative_nan, nan, infinity, 0, negative_zero, 0, minus_one));
}

TEST_P(Sorting, KeepsTheUpperHalvesOfKeysThatMostlyShareOne) {
  Queue queue{device()};
  Dice dice{4};
  const std::size_t count = is_emulated() ? 20'011 : 45'001 * device().info().units;
  for (const std::uint32_t last_key : {0xabcd'0007U, 0x1bcd'0007U}) {
    // By the lower bits alone, it is only the keys' own bits that tell of the stranger.
    for (const int end_bit : {32, 16}) {
      Words keys(count), order(count), expected(count), sorted(count);
      for (std::uint32_t& key : keys) key = 0xabcd'0000 + dice.below(1 << 16);
      keys.back() = last_key;
      std::ranges::iota(order, 0U);
      expected = keys;
      std::ranges::stable_sort(expected, {},
                               [&](std::uint32_t key) { return key << (32 - end_bit); });
      sort(queue, line(keys), line(order), line(sorted), line(order), {.end_bit = end_bit}).wait();
      EXPECT_TRUE(sorted == expected) << last_key << ", " << end_bit;
      EXPECT_TRUE(
          std::ranges::equal(order, expected, {}, [&](std::uint32_t i) { return keys[i]; }));
    }
  }
}

TEST_P(Sorting, CopesWithKeysThatCrowdAnywhere) {
  Queue queue{device()};
  Dice dice{9};
  // All but a few are alike, and those lie below, above or on both sides. Then a bell of floats.
  for (const int side : {-1, 1, 0, 2}) {
    std::vector<float> keys(is_emulated() ? 3000 : 400'000, 1000.5F);
    for (std::size_t i = 1; i < keys.size(); i += side == 2 ? 1 : 1009) {
      const float other = dice.between(-400, 400) + dice.between(-400, 400);
      keys[i] = side == 2 ? other : keys[i] + (side == 0 ? other : side * std::abs(other));
    }
    std::vector<std::uint32_t> order(keys.size());
    const auto checks =
        queue.verify([&] { argsort(queue, view(keys), view(order), {.descending = side == 0}); });
    EXPECT_TRUE(checks.at(0).passed()) << side;
  }
}

TEST_P(Sorting, CopesWithAClumpOfAnySizeAmongEvenKeys) {
  Queue queue{device()};
  Dice dice{10};
  const auto expect_sorted = [&]<class T>(T low, T high, int count, int clump) {
    std::vector<T> keys(count), sorted(count);
    for (int i = 0; i < count; ++i) {
      const double place =
          i >= count - 2 - clump ? 0.5 + dice.fraction() / 1e5 : 0.999 * dice.fraction();
      keys[i] =
          static_cast<T>(std::lerp(static_cast<double>(low), static_cast<double>(high), place));
    }
    keys.back() = low;
    keys.end()[-2] = high;
    sort(queue, view(keys), view(sorted), {.descending = clump % 2 == 1}).wait();
    if (clump % 2 == 1) std::ranges::reverse(sorted);
    std::ranges::sort(keys);
    EXPECT_TRUE(sorted == keys) << count << " from " << low << " to " << high << ", " << clump;
  };
  for (int clump = 0; clump < 48; clump += is_emulated() ? 47 : 1) {
    expect_sorted(0U, ~0U, 1000, clump);
    expect_sorted(-700, 900, 2000, clump);
    expect_sorted(INT64_MIN, INT64_MAX, 60, clump);
    expect_sorted(-3e38F, 3e38F, 500, clump);
    expect_sorted(0.0F, 1e-41F, 500, clump);
    expect_sorted(-1.0, 3.0, 3000, clump);
  }
  if (is_emulated()) return;
  for (const int count : {80'000, 160'000, 2'200'000}) {
    expect_sorted(INT32_MIN, INT32_MAX, count, 21);
    expect_sorted(0.0, 1.0, count, 20);
  }
}

TEST(SortingOnTheCpu, RaisesNoFloatingPointException) {
  Queue queue{"cpu", {.blocking = true}};
  for (const float size : {3e38F, 1e-38F, 1.0F}) {
    std::vector<float> keys{size, -size, 0, size, -size, size / 2};
    std::feclearexcept(FE_ALL_EXCEPT);
    sort(queue, view(keys), view(keys));
    EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0) << size;
    EXPECT_TRUE(std::ranges::is_sorted(keys));
  }
}

TEST_P(Sorting, WorksInPlace) {
  Queue queue{device()};
  Words keys(2'000'000);
  std::iota(keys.rbegin(), keys.rend(), 0);
  Array<std::uint32_t> array{device(), {2'000'000}};
  upload(queue, line(keys), array);
  sort(queue, array, array);
  download(queue, array, line(keys)).wait();
  Words ascending(keys.size());
  std::iota(ascending.begin(), ascending.end(), 0);
  EXPECT_TRUE(keys == ascending);

  Words digits{3, 1, 4, 1, 5, 9, 2, 6};
  std::uint32_t total = 0;
  scan(queue, line(digits), line(digits), {.total = view(&total, {})}).wait();
  EXPECT_THAT(digits, ElementsAre(0, 3, 4, 8, 9, 14, 23, 25));
  EXPECT_EQ(total, 31);
}

TEST_P(Sorting, TakesInterleavedRecords) {
  struct Particle {
    std::uint32_t cell, id;
    bool operator==(const Particle&) const = default;
  };
  Queue queue{device()};
  Dice dice{1};
  std::vector<Particle> particles(300'000);
  for (std::uint32_t id = 0; Particle& particle : particles)
    particle = {static_cast<std::uint32_t>(dice.below(100'000)), id++};
  std::vector<Particle> expected = particles;
  std::ranges::stable_sort(expected, {}, &Particle::cell);

  const View records = view(&particles[0].cell, {300'000, 2});
  Array<std::uint32_t> table{device(), records.shape()};
  upload(queue, records, table);
  const View cells = field(std::span{particles}, &Particle::cell),
             ids = field(std::span{particles}, &Particle::id);
  sort(queue, cells, ids, cells, ids).wait();
  EXPECT_TRUE(particles == expected);
  sort(queue, column(table.view(), 0), column(table.view(), 1), column(table.view(), 0),
       column(table.view(), 1));
  std::ranges::fill(particles, Particle{});
  download(queue, table, records).wait();
  EXPECT_TRUE(particles == expected);
}

TEST_P(Sorting, KeysMayBeTheirOwnValuesAndOutputsMayTradePlaces) {
  Queue queue{device()};
  Array<std::uint32_t> first{device(), {100'000}}, second{device(), {100'000}};
  fill(queue, first, 1U);
  scan(queue, first, first);
  sort(queue, first, first, second, first, {.descending = true});
  EXPECT_EQ(element<std::uint32_t>(queue, first, 0), 99'999);
  fill(queue, second, 7U);
  sort(queue, first, second, second, first);
  EXPECT_EQ(element<std::uint32_t>(queue, second, 5), 5);
  EXPECT_EQ(element<std::uint32_t>(queue, first, 5), 7);
}

TEST_P(Sorting, BoundsCountEachKey) {
  Queue queue{device()};
  const std::vector<std::int32_t> keys{-1, 0, 0, 2, 2, 2, 9};
  std::vector<std::int64_t> table(12);
  bounds(queue, line(keys), view(table, {3, 4})).wait();
  EXPECT_THAT(table, ElementsAre(1, 3, 3, 6, 3, 3, 6, 6, 2, 0, 3, 0));
}

TEST_P(Sorting, LongScansOfFloatsStayAccurate) {
  Queue queue{device()};
  Array<float> sums{device(), {30'000'000}};
  fill(queue, sums, 0.1F);
  scan(queue, sums, sums, {.inclusive = true});
  EXPECT_NEAR(element<float>(queue, sums, 29'999'999), 3e7 * 0.1F, 3e6 * 1e-6);
}

TEST_P(Sorting, FillsAndCopiesWideElementsAtAnyOffset) {
  Queue queue{device()};
  for (const std::int64_t offset : {0, 1, 4, 7, 24}) {
    const auto check = [&]<class T>(T value) {
      const GuardedArray filled{dtype_of<T>, {1001}, {sizeof(T)}, offset, device()};
      const GuardedArray copied{dtype_of<T>, {1001}, {sizeof(T)}, 3 * offset, device()};
      fill(queue, filled.view(), value);
      copy(queue, filled.view(), copied.view()).wait();
      const View result = copied.samples();
      EXPECT_EQ(
          std::ranges::count(std::span{reinterpret_cast<const T*>(result.data()), 1001}, value),
          1001);
      EXPECT_TRUE(filled.guards_intact() && copied.guards_intact());
    };
    check(0x01020304U);
    check(1.0 / 3);
    check(std::complex<double>{1.0 / 3, -1.0 / 7});
    if (is_emulated() && offset > 0) break;
  }
}

TEST_P(Sorting, GoesPastTwoToTheThirtyOneElements) {
  if (!is_huge() && setting("HEDDLE_TEST_HUGE", 0) == 0)
    GTEST_SKIP() << "it needs 26 GB; set HEDDLE_TEST_HUGE=1";
  Queue queue{device()};
  constexpr std::int64_t count = (1LL << 31) + 1;
  Array<std::uint32_t> keys{device(), {count}};
  fill(queue, keys, 1U);
  scan(queue, keys, keys);
  EXPECT_EQ(element<std::uint32_t>(queue, keys, count - 1), 2'147'483'648U);
  // By its lowest byte, 0 to 2^31 has one more 0 than it has of any other value.
  sort(queue, keys, keys, {.end_bit = 8});
  EXPECT_EQ(element<std::uint32_t>(queue, keys, 1 << 23), 2'147'483'648U);
  EXPECT_EQ(element<std::uint32_t>(queue, keys, count - 1), 2'147'483'647U);
  sort(queue, keys, keys, {.descending = true});
  for (const std::int64_t index : {0LL, 1LL, 1'234'567'890LL, 1LL << 31})
    EXPECT_EQ(element<std::uint32_t>(queue, keys, index), count - 1 - index);
}

TEST_P(Sorting, TooLittleMemoryIsAnErrorThatLeavesTheInput) {
  if (!device().id().starts_with("cuda"))
    GTEST_SKIP() << "others promise more memory than they have";
  Queue queue{device()};
  const std::int64_t count = device().info().memory_bytes / 4 * 6 / 10;
  Array<std::uint32_t> keys{device(), {count}};
  fill(queue, keys, 5U);
  fill(queue, keys.view().slice(0, 0, 1), 9U);
  EXPECT_THAT([&] { sort(queue, keys, keys).wait(); },
              ThrowsMessage<DeviceError>(HasSubstr("out of memory")));
  EXPECT_EQ(element<std::uint32_t>(queue, keys, 0), 9);
}

INSTANTIATE_TEST_SUITE_P(, Sorting, testing::ValuesIn(device_ids()), device_label);

TEST(SortArguments, ErrorsNameTheCause) {
  Queue queue{"cpu"};
  const View keys = allocate(DType::i32, {4});
  const View other = allocate(DType::i32, {4});
  const View five = allocate(DType::i32, {5});
  const View bytes = allocate(DType::u8, {4});
  const auto refuses = [](const char* text, const auto& call) {
    EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr(text)));
  };
  refuses("4 keys, but 5 values", [&] { sort(queue, keys, five, keys, five); });
  refuses("4 keys, but 5 indices", [&] { argsort(queue, keys, five); });
  refuses("32 or 64 bits, not u8", [&] { sort(queue, bytes, bytes); });
  refuses("4 or 8 bytes", [&] { sort(queue, keys, bytes, keys, bytes); });
  refuses("outputs overlap", [&] { sort(queue, keys, other, keys, keys); });
  refuses("needs unsigned keys", [&] { sort(queue, keys, keys, {.end_bit = 8}); });
  refuses("bits 0 to 33", [&] { sort(queue, keys, keys, {.end_bit = 33}); });
  refuses("one axis", [&] { scan(queue, keys.reshape({2, 2}), keys.reshape({2, 2})); });
  refuses("3xN", [&] { bounds(queue, keys, other); });
  refuses("i32 cannot hold", [&] {
    lower_bound(queue, ConstView{keys.data(), DType::i32, {1LL << 31}, {0}}, keys, other);
  });
}

TEST(VerifyingSorts, RefusesWhatIsWrong) {
  const Words keys{2, 1, 2}, sorted{1, 2, 2}, stable{1, 0, 2}, unstable{1, 2, 0}, sums{0, 2, 3};
  EXPECT_TRUE(verify_argsort(line(keys), line(stable)).passed());
  EXPECT_FALSE(verify_argsort(line(keys), line(unstable)).passed());
  EXPECT_FALSE(verify_sort(line(keys), line(keys)).passed());
  EXPECT_TRUE(verify_scan(line(keys), line(sums)).passed());
  EXPECT_FALSE(verify_scan(line(keys), line(sums), {.inclusive = true}).passed());
  EXPECT_FALSE(verify_lower_bound(line(sorted), line(keys), line(keys)).passed());
  EXPECT_EQ(first_unsorted(line(keys)), 1);
  EXPECT_EQ(first_unsorted(line(sorted)), std::nullopt);
}

}  // namespace
}  // namespace heddle::test
