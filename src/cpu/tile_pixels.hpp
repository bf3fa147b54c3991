// The parts of a tile's work that need no neighbours: reading the image, and point steps.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "cpu/tile_layout.hpp"

namespace heddle::cpu {

/// Where a step leaves a batch of rows.
struct Target {
  std::array<std::byte*, max_batch_rows> rows;
  DType dtype;
  /// Samples to write in each. In scratch memory this is rounded up to whole blocks.
  std::int64_t count;
};

inline std::byte* as_bytes(float* line) { return reinterpret_cast<std::byte*>(line); }

/// Reads the tile's source columns, and takes them through the plan's first point steps.
void load_rows(const FilterJob& job, const TileLayout& layout, Rows batch, const Target& target);

/// Takes `line` through `steps` in place, and lets the last one write the target's row.
void finish_row(const RowKernels& kernels, std::span<const PointStep> steps, float* line,
                std::int64_t pixels, const Target& target, int row);

}  // namespace heddle::cpu
