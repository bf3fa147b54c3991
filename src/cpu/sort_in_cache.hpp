// A stable sort of records that fit a core's cache: by tags, or by digits from the lowest up.
#pragma once

#include <array>

#include "core/arithmetic.hpp"
#include "cpu/sort_numbers.hpp"
#include "cpu/sort_records.hpp"

namespace heddle::cpu {

template <class R>
class CacheSort {
 public:
  using Key = typename R::Key;

  explicit CacheSort(const KeyOrder& order) : order_(order) {}

  /// How many passes over the records it takes to sort them by all these bits.
  static int passes_for(std::int64_t count, int bits) {
    return static_cast<int>(ceil_div(bits, std::clamp(log2_of(count) - 1, 6, max_digit_bits)));
  }

  /// Gives `records` or `spare`, whichever holds the result.
  R* sort(R* records, R* spare, std::int64_t count) const {
    if (count <= most_inserted) return insert(records, count);
    if (count > 128 && count <= most_tagged && by_tags(records, spare, count)) return spare;
    Key varying = 0;
    const Key first = rank(records[0]);
    for (std::int64_t i = 0; i < count; ++i) varying |= rank(records[i]) ^ first;
    BitSpan span = BitSpan::of(varying);
    if (span.count() == 0) return records;

    // A few more bits than the count has leave hardly any ties. An exponent tells little.
    const bool has_exponent = R::floating && span.end > 8 * static_cast<int>(sizeof(Key)) - 4;
    const int telling_bits = log2_of(count) + 4 + (has_exponent ? 2 + sizeof(Key) : 0);
    const int enough = passes_for(count, telling_bits);
    const bool whole = passes_for(count, span.count()) <= std::min(enough + 1, max_passes);
    const int passes = whole ? passes_for(count, span.count()) : enough;
    const int digit_bits = static_cast<int>(ceil_div(whole ? span.count() : telling_bits, passes));
    if (!whole) span.first = span.end - passes * digit_bits;
    constexpr std::array by_passes{&CacheSort::by_digits<1>, &CacheSort::by_digits<2>,
                                   &CacheSort::by_digits<3>, &CacheSort::by_digits<4>};
    (this->*by_passes[passes - 1])(records, spare, count, span.first, digit_bits);
    if (passes % 2 == 1) std::swap(records, spare);
    if (!whole)
      break_ties(records, spare, count,
                 [&](std::int64_t i) { return rank(records[i]) >> span.first; });
    return records;
  }

 private:
  static constexpr int max_digit_bits = 12;
  static constexpr int max_passes = 4;
  static constexpr std::int64_t most_inserted = 24;
  /// Beyond these a tag keeps too few bits.
  static constexpr std::int64_t most_tagged = 12'000;
  static constexpr std::int64_t most_tagged_if_crowded = 4096;

  [[nodiscard]] Key rank(const R& record) const noexcept {
    return order_.rank<R::floating>(Key{record.key});
  }

  R* insert(R* records, std::int64_t count) const {
    for (std::int64_t i = 1; i < count; ++i) {
      const R moved = records[i];
      std::int64_t at = i;
      for (; at > 0 && rank(moved) < rank(records[at - 1]); --at) records[at] = records[at - 1];
      records[at] = moved;
    }
    return records;
  }

  /// Sorts words that hold a record's highest bits and its index, unless digits would be quicker.
  bool by_tags(R* given, R* made, std::int64_t count) const {
    const int index_bits = log2_of(count - 1) + 1;
    const std::uint32_t index_mask = (1U << index_bits) - 1;
    auto* const tags = thread_memory<std::uint32_t, Scratch::tags>(count);
    const Key* const keys =
        keys_of(Records<R>{given}, {0, count}, thread_memory<Key, Scratch::keys>(count));
    const bool whole = R::kernels().tags(keys, count, order_, index_bits, tags);
    if (const std::uint32_t* const binned =
            sort_kernels<std::uint32_t>().sort_by_bins(tags, count)) {
      std::copy_n(binned, count, tags);
    } else if (count > 256 && count <= most_tagged_if_crowded) {
      vqsort(tags, count, false);
    } else {
      return false;
    }
    for (std::int64_t i = 0; i < count; ++i) made[i] = given[tags[i] & index_mask];
    // A long run takes the memory of the first tags, which have been passed by then.
    if (!whole)
      break_ties(made, given, count, [=](std::int64_t i) { return tags[i] | index_mask; });
    return true;
  }

  template <int Passes>
  void by_digits(R* from, R* to, std::int64_t count, int first_bit, int digit_bits) const {
    // A copy, because for all the compiler knows the stores change the original.
    const CacheSort own = *this;
    const Key mask = (Key{1} << digit_bits) - 1;
    std::uint32_t starts[Passes][1 << max_digit_bits];
    for (auto& counts : starts) std::fill_n(counts, mask + 1, 0);
    for (std::int64_t i = 0; i < count; ++i) {
      Key digits = own.rank(from[i]) >> first_bit;
      for (int pass = 0; pass < Passes; ++pass, digits >>= digit_bits)
        ++starts[pass][digits & mask];
    }
    for (int pass = 0; pass < Passes; ++pass, first_bit += digit_bits) {
      std::uint32_t* const next = starts[pass];
      for (std::uint32_t digit = 0, sum = 0; digit <= mask; ++digit)
        sum += std::exchange(next[digit], sum);
      for (std::int64_t i = 0; i < count; ++i) {
        const R record = from[i];
        to[next[own.rank(record) >> first_bit & mask]++] = record;
      }
      std::swap(from, to);
    }
  }

  /// Sorts each run of records that have the same `top(index)`.
  template <class Top>
  void break_ties(R* records, R* spare, std::int64_t count, const Top top) const {
    for (std::int64_t i = 1; i < count; ++i) {
      if (top(i) != top(i - 1)) [[likely]]
        continue;
      const std::int64_t begin = i - 1;
      while (i < count && top(i) == top(begin)) ++i;
      const auto is_unlike = [&](const R& other) { return rank(other) != rank(records[begin]); };
      if (i - begin > most_inserted && std::none_of(records + begin, records + i, is_unlike))
        continue;
      if (const R* sorted = sort(records + begin, spare, i - begin); sorted == spare)
        std::copy_n(sorted, i - begin, records + begin);
    }
  }

  KeyOrder order_;
};

}  // namespace heddle::cpu
