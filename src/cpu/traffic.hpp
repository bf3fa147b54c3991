// Moves the rows that come next, and those just finished, between memory and the cache while the
// present ones are computed. Without it a core takes turns at waiting for memory and at arithmetic,
// and the two times add up.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "cpu/streaming.hpp"

namespace heddle::cpu {

inline constexpr std::int64_t max_batch_rows = 24;

class Traffic {
 public:
  /// Completes the writes, forgets the fetches, and spreads `bytes` of each over as many steps as
  /// the last round took.
  void next_round(std::int64_t bytes) noexcept {
    constexpr std::int64_t max_pace = 16;
    while (writes_left_ > 0) write_lines(max_pace);
    const std::int64_t lines = bytes / line_bytes;
    pace_ = lines / std::max(std::exchange(steps_, 0), lines / max_pace + 1) + 1;
    fetching_ = {};
    fetches_added_ = fetches_taken_ = 0;
  }

  /// Until this, other threads may not see what write() wrote.
  void finish() noexcept {
    next_round(0);
    finish_streaming();
  }

  void fetch(const std::byte* first, std::int64_t bytes) noexcept {
    fetches_[fetches_added_++] = {first, first + bytes};
  }

  /// Copies past the cache, which spares reading the old contents of `to` first.
  void write(const std::byte* from, std::byte* to, std::int64_t bytes) noexcept {
    const std::int64_t head =
        std::min<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes, bytes);
    const std::int64_t end = bytes - (bytes - head) % line_bytes;
    std::memcpy(to, from, head);
    std::memcpy(to + end, from + end, bytes - end);
    if (head < end) writes_[writes_left_++] = {from + head, to + head, to + end};
  }

  /// Window kernels call this for each block. Lighter ones would ask faster than memory answers.
  [[gnu::always_inline]] void step() noexcept {
    ++steps_;
    if (writes_left_ > 0) write_lines(pace_);
    if (fetching_.next >= fetching_.end) {
      if (fetches_taken_ == fetches_added_) return;
      fetching_ = fetches_[fetches_taken_++];
    }
    const std::byte* line = fetching_.next;
    fetching_.next += pace_ * line_bytes;
    for (const std::byte* end = fetching_.next; line != end; line += line_bytes)
      __builtin_prefetch(line, 0, 2);
  }

 private:
  static constexpr std::int64_t line_bytes = 64;

  struct Fetch {
    const std::byte* next;
    const std::byte* end;
  };
  struct Write {
    const std::byte* from;
    std::byte* to;
    std::byte* end;
  };

  [[gnu::always_inline]] void write_lines(std::int64_t lines) noexcept {
    auto [from, to, end] = writes_[writes_left_ - 1];
    for (; lines > 0 && to != end; --lines, from += line_bytes, to += line_bytes) {
      stream_lines(from, to, line_bytes);
    }
    writes_[writes_left_ - 1] = {from, to, end};
    if (to == end) --writes_left_;
  }

  std::int64_t pace_ = 1;
  std::int64_t steps_ = 0;
  Fetch fetching_{};
  int fetches_added_ = 0;
  int fetches_taken_ = 0;
  int writes_left_ = 0;
  std::array<Fetch, 2 * max_batch_rows> fetches_;
  std::array<Write, max_batch_rows> writes_;
};

}  // namespace heddle::cpu
