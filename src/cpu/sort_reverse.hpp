// Sorting what is in reverse order.
#pragma once

#include <vector>

#include "cpu/machine.hpp"
#include "cpu/sort_kernels.hpp"
#include "cpu/sort_records.hpp"

namespace heddle::cpu {

/// From both ends at once, so that the target may be the source.
template <class T>
void reverse_line(Line<T> source, Line<T> target, Range range, Range front) {
  const std::int64_t mirror = range.begin + range.end - 1;
  if (T* const dense = target.dense(); dense && source.first == target.first) {
    // The middle element of an odd count stays.
    const std::int64_t count = std::min(front.end, (mirror + 1) / 2) - front.begin;
    return sort_kernels<T>().swap_mirrored(dense + front.begin, dense + mirror - front.begin + 1,
                                           count);
  }
  for (std::int64_t i = front.begin; i < front.end; ++i) {
    // Without a source each value is its index.
    const T early = source.first ? source[i] : static_cast<T>(i);
    target.set(i, source.first ? source[mirror - i] : static_cast<T>(mirror - i));
    target.set(mirror - i, early);
  }
}

template <class R>
void reverse(const SplitRecords<R>& source, const SplitRecords<R>& target, Range range,
             std::int64_t threads) {
  const Range half{range.begin, range.begin + (range.count() + 1) / 2};
  parallel_for(threads, [&](std::int64_t index) {
    const Range front = half.part(index, threads);
    if (target.keys.first) reverse_line(source.keys, target.keys, range, front);
    if constexpr (R::has_value) reverse_line(source.values, target.values, range, front);
  });
}

/// Reverses each run of equal keys among those that are sorted.
template <class R>
void reverse_ties(const SplitRecords<R> columns, Range range, const KeyOrder order,
                  std::int64_t threads) {
  const auto rank = [=](std::int64_t i) { return order.rank<R::floating>(columns.key(i)); };
  std::vector<std::int64_t> starts(threads + 1, range.end);
  for (std::int64_t index = 0; index < threads; ++index) {
    std::int64_t& start = starts[index] = range.part(index, threads).begin;
    while (start > range.begin && rank(start - 1) == rank(start)) --start;
  }
  parallel_for(threads, [&](std::int64_t index) {
    const std::int64_t end = starts[index + 1];
    for (std::int64_t i = starts[index] + 1; i < end; ++i) {
      if (rank(i) != rank(i - 1)) continue;
      const std::int64_t begin = i - 1;
      while (i < end && rank(i) == rank(begin)) ++i;
      reverse(columns, columns, {begin, i}, 1);
    }
  });
}

}  // namespace heddle::cpu
