// Vectorised looks at dense keys.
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

template <class Key>
using SurveyKernel = Survey<Key> (*)(const Key* keys, std::int64_t count, KeyOrder order);

template <class T>
struct SortKernels {
  SurveyKernel<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>> survey;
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
