// Brings the rows that come next into the cache while the present ones are computed. Without it a
// core takes turns at waiting for memory and at arithmetic, and the two times add up.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace heddle::cpu {

class Lookahead {
 public:
  static constexpr std::int64_t line_bytes = 64;
  static constexpr int max_stretches = 64;

  /// Forgets what has not been fetched, and paces `lines` more over as many steps as the last took.
  void restart(std::int64_t lines) noexcept {
    pace_ = lines / std::max<std::int64_t>(std::exchange(steps_, 0), lines / max_pace + 1) + 1;
    next_ = end_ = nullptr;
    count_ = taken_ = 0;
  }
  void add(const std::byte* first, std::int64_t bytes) noexcept {
    stretches_[count_++] = {first, first + bytes};
  }

  /// Kernels call this once for each block of their work.
  [[gnu::always_inline]] void step() noexcept {
    ++steps_;
    if (next_ >= end_) {
      if (taken_ == count_) return;
      next_ = stretches_[taken_].first;
      end_ = stretches_[taken_++].end;
    }
    const std::byte* line = next_;
    next_ += pace_ * line_bytes;
    do {
      __builtin_prefetch(line, 0, 2);
      line += line_bytes;
    } while (line != next_);
  }

 private:
  static constexpr std::int64_t max_pace = 16;

  struct Stretch {
    const std::byte* first;
    const std::byte* end;
  };

  const std::byte* next_ = nullptr;
  const std::byte* end_ = nullptr;
  std::int64_t pace_ = 1;
  std::int64_t steps_ = 0;
  int count_ = 0;
  int taken_ = 0;
  std::array<Stretch, max_stretches> stretches_;
};

}  // namespace heddle::cpu
