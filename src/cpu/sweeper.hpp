// Runs row kernels over a batch of rows, block by block.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/tile_pixels.hpp"

namespace heddle::cpu {

struct Sweeper {
  Sweeper(const FilterJob& job, const TileLayout& arranged)
      : kernels(job.kernels), layout(arranged), batch_rows(job.batch_rows) {}

  const RowKernels& kernels;
  const TileLayout& layout;
  std::int64_t batch_rows;
  Traffic traffic;

  template <class Visit>
  void for_each_batch(Rows rows, const Visit& visit) const {
    for (std::int64_t done = 0; done < rows.count; done += batch_rows) {
      visit(Rows{rows.first + done, std::min(batch_rows, rows.count - done)});
    }
  }

  /// `line(i)` is the scratch memory for row i.
  template <class Line>
  [[nodiscard]] Target scratch_target(const Line& line, std::int64_t samples,
                                      std::int64_t rows) const {
    Target target;
    target.dtype = DType::f32;
    target.count = kernels.whole_blocks(samples);
    for (std::int64_t i = 0; i < rows; ++i) target.rows[i] = as_bytes(line(i));
    return target;
  }

  /// A kernel makes a whole block of rows. Those that nobody asked for go to the spare line.
  template <class Make>
  void for_each_block(std::int64_t rows, const Target& target, std::int64_t first,
                      const Make& make) const {
    const std::int64_t offset = first * size_of(target.dtype);
    for (std::int64_t y = 0; y < rows; y += kernels.block_rows) {
      std::array<std::byte*, max_block_rows> out;
      for (int i = 0; i < kernels.block_rows; ++i)
        out[i] = y + i < rows ? target.rows[y + i] + offset : as_bytes(layout.spare);
      make(y, out.data());
    }
  }

  /// Gives the unwanted rows of a last block something to read.
  static void repeat_last(const float** rows, std::int64_t count) {
    std::fill_n(rows + count, max_block_rows - 1, rows[count - 1]);
  }

  /// Makes `count` samples, from sample `first` on, of the target's rows.
  void sweep(WindowKernel kernel, const Window& window, const float** in, std::int64_t rows,
             const Target& target, std::int64_t first, std::int64_t count) {
    repeat_last(in, rows + window.height - 1);
    for_each_block(rows, target, first, [&](std::int64_t y, std::byte* const* out) {
      kernel(in + y, window, out, {count, traffic});
    });
  }

  void sweep(const Window& window, const float** in, std::int64_t rows, const Target& target) {
    sweep(kernels.to[target.dtype].window(window), window, in, rows, target, 0, target.count);
  }
};

}  // namespace heddle::cpu
