// Applies one window to a batch of rows, with the kernel that suits it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/row_kernels.hpp"
#include "cpu/tile.hpp"

namespace heddle::cpu {

/// Where a step leaves a batch of rows.
struct Target {
  std::array<std::byte*, max_batch_rows> rows;
  DType dtype;
  /// Samples to write in each. In scratch memory this is rounded up to whole blocks.
  std::int64_t count;
};

/// One dense window, or the gradient.
struct Sweep {
  Window window;
  bool gradient = false;
  bool skips_zeros = false;
};

class Sweeper {
 public:
  /// `spare` is a line that nothing reads, for the rows of a block that nobody asked for.
  Sweeper(const RowKernels& kernels, Traffic& traffic, std::byte* spare)
      : kernels_(kernels), traffic_(traffic), spare_(spare) {}

  /// Makes `count` samples, from sample `first` on, of the target's first `row_count` rows. `rows`
  /// has the input of those samples, and room for that of whole blocks.
  void run(const Sweep& sweep, std::span<const float*> rows, std::int64_t row_count,
           const Target& target, std::int64_t first, std::int64_t count) const;

 private:
  const RowKernels& kernels_;
  Traffic& traffic_;
  std::byte* spare_;
};

}  // namespace heddle::cpu
