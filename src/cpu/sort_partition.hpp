// Dealing records into buckets by one digit, in one pass over memory.
#pragma once

#include <vector>

#include "cpu/machine.hpp"
#include "cpu/sort_digit.hpp"

namespace heddle::cpu {

template <class R>
class Partition {
 public:
  static constexpr int max_bits = 12;

  /// Counts the keys of each digit.
  template <class Source>
  Partition(const Source source, Range range, Digit<R> by, std::int64_t threads)
      : range_(range), threads_(threads), digit_(std::move(by)), starts_((threads + 1) * size()) {
    parallel_for(threads, [&](std::int64_t index) {
      std::int64_t* const counts = &starts_[index * size()];
      digit_.template for_each<false>(
          source, range.part(index, threads),
          [counts](std::int64_t /*i*/, std::int64_t digit) { ++counts[digit]; });
    });
    std::int64_t sum = range.begin;
    for (std::int64_t bucket = 0; bucket < size(); ++bucket) {
      for (std::int64_t index = 0; index <= threads; ++index)
        sum += std::exchange(starts_[index * size() + bucket], sum);
    }
  }

  [[nodiscard]] std::int64_t size() const noexcept { return digit_.values(); }
  [[nodiscard]] Range bucket(std::int64_t index) const noexcept {
    return {starts_[index], starts_[threads_ * size() + index]};
  }

  template <class Source, class Target>
  void deal(const Source source, const Target target, bool streamed) const {
    parallel_for(threads_, [&](std::int64_t index) {
      const Range part = range_.part(index, threads_);
      const std::int64_t* const starts = &starts_[index * size()];
      std::vector<std::int64_t> ends(starts, starts + size());
      std::int64_t* const next = ends.data();
      if constexpr (std::is_same_v<Target, Records<R>>) {
        if (!streamed) {
          return digit_.template for_each<true>(
              source, part, [=](std::int64_t i, std::int64_t bucket) {
                R* const place = target.first + next[bucket]++;
                *place = source[i];
                __builtin_prefetch(reinterpret_cast<std::byte*>(place) + 64, 1);
              });
        }
      }
      deal_in_runs(source, part, target, starts, next, streamed);
    });
  }

 private:
  /// Each bucket collects a few cache lines before they are written, so that the thousands of
  /// places being written do not compete for the cache.
  template <class Source, class Target>
  void deal_in_runs(const Source source, Range part, const Target target,
                    const std::int64_t* starts, std::int64_t* next, bool streamed) const {
    constexpr std::int64_t held = sizeof(R) <= 8 ? 32 : 16;
    R* const waiting = thread_memory<R, Scratch::buckets>(held * size());
    const auto flush = [&](std::int64_t bucket, std::int64_t end) __attribute__((noinline)) {
      const std::int64_t begin = std::max((end - 1) & -held, starts[bucket]);
      const R* const run = waiting + bucket * held;
      end - begin == held ? target.write(begin, run, held, streamed)
                          : target.write(begin, run + begin % held, end - begin);
    };
    digit_.template for_each<true>(source, part, [=, &flush](std::int64_t i, std::int64_t bucket) {
      const std::int64_t at = next[bucket]++;
      waiting[bucket * held + (at & (held - 1))] = source[i];
      if ((at & (held - 1)) == held - 1) [[unlikely]]
        flush(bucket, at + 1);
    });
    for (std::int64_t bucket = 0; bucket < size(); ++bucket) {
      if (next[bucket] % held != 0) flush(bucket, next[bucket]);
    }
    finish_streaming();
  }

  Range range_;
  std::int64_t threads_;
  Digit<R> digit_;
  /// Where each thread's share of each bucket starts, and then where each bucket ends.
  std::vector<std::int64_t> starts_;
};

}  // namespace heddle::cpu
