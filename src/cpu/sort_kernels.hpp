// The SIMD loops of a sort, over dense keys.
#pragma once

#include "ops/sort_op.hpp"

namespace heddle::cpu {

/// Of the keys' ranks, each beside the one before it.
template <class Key>
struct Survey {
  Key varying = 0;
  bool rises = false;
  bool falls = false;
  bool ties = false;

  void join(const Survey& other) noexcept {
    *this = {varying | other.varying, rises || other.rises, falls || other.falls,
             ties || other.ties};
  }
};

/// A number that ascends with a key's rank: `mask` of its bits from `shift` up; or, where
/// `low_bits` are named, of the bits that those have as a double.
struct DigitRule {
  KeyOrder order;
  int shift;
  std::uint32_t mask;
  std::uint64_t low_bits = 0;
  /// All ones if it is high ranks that are close together.
  std::uint64_t mirror = 0;
};

/// With more, a bin's number would overflow, and the table outgrow a core's cache.
inline constexpr std::int64_t most_for_bins = 80'000;

template <class T>
struct SortKernels {
  using Key = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  Survey<Key> (*survey)(const Key* keys, std::int64_t count, KeyOrder order);
  void (*digits)(const Key* keys, std::int64_t count, DigitRule rule, std::uint16_t* digits);
  /// Makes words of a key's place in the range of ranks, above `index_bits` of its index. Gives
  /// whether they tell all ranks apart.
  bool (*tags)(const Key* keys, std::int64_t count, KeyOrder order, int index_bits,
               std::uint32_t* tags);
  /// Gives them sorted, in the thread's memory, or null if they crowd. None is special.
  T* (*sort_by_bins)(const T* numbers, std::int64_t count);
  /// NaN, -0 or infinity.
  bool (*holds_special)(const T* keys, std::int64_t count);
  /// Moves the keys below `limit` to the front, or if `descending` all others. Gives their number.
  std::int64_t (*partition)(T* keys, std::int64_t count, T limit, bool descending);
  /// Swaps the first `count` from `front` on with the last before `end`, the first with the last.
  void (*swap_mirrored)(T* front, T* end, std::int64_t count);
  /// Whether all have the bits of the first.
  bool (*are_alike)(const T* keys, std::int64_t count);
};

template <class T>
const SortKernels<T>& sort_kernels();

}  // namespace heddle::cpu
