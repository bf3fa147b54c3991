// Fetches the blocks that a product needs next, a few cache lines for each tile that it makes now.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::cpu {

class LineFetcher {
 public:
  /// Spreads `runs` stretches of `run_bytes`, `stride` apart, over so many steps.
  void aim(const void* first, std::int64_t runs, std::int64_t run_bytes, std::int64_t stride,
           std::int64_t steps) noexcept {
    run_ = static_cast<const std::byte*>(first);
    runs_ = runs;
    run_bytes_ = run_bytes + line_bytes - 1;
    stride_ = stride;
    done_ = 0;
    pace_ = static_cast<std::uint32_t>(runs * (run_bytes / line_bytes + 1)) /
                static_cast<std::uint32_t>(steps) +
            1;
  }

  [[gnu::always_inline]] void step() noexcept {
    if (runs_ <= 0) return;
    std::int64_t done = done_;
    for (std::int64_t lines = pace_; lines > 0; --lines) {
      __builtin_prefetch(run_ + done, 0, 2);
      if ((done += line_bytes) < run_bytes_) continue;
      done = 0;
      run_ += stride_;
      if (--runs_ == 0) break;
    }
    done_ = done;
  }

 private:
  static constexpr std::int64_t line_bytes = 64;

  const std::byte* run_ = nullptr;
  std::int64_t runs_ = 0;
  std::int64_t run_bytes_ = 0;
  std::int64_t stride_ = 0;
  std::int64_t done_ = 0;
  std::int64_t pace_ = 0;
};

struct Lookahead {
  /// From the present rows of A to the next, in elements.
  std::int64_t next_a = 0;
  LineFetcher b;
  /// Whether C is too large to be in the cache already.
  bool c = false;
};

}  // namespace heddle::cpu
