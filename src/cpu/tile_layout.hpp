// Where one tile keeps its rows between the steps of a plan.
#pragma once

#include <cstdint>
#include <vector>

#include "cpu/row_ring.hpp"
#include "cpu/tile.hpp"

namespace heddle::cpu {

/// `block_rows` lines of scratch memory.
struct Lines {
  float* first = nullptr;
  std::int64_t pitch = 0;

  float* operator[](std::int64_t index) const noexcept { return first + index * pitch; }
};

/// One sample past the image's edge, and the sample that it repeats.
struct BorderSample {
  std::int64_t target;
  std::int64_t source;
};

/// One stencil within one tile. Offsets count samples from the first input column.
struct Level {
  const Stencil* stencil;
  Columns input;
  Columns output;
  /// The offset under the window's first column, for the first output column. Negative at an edge.
  std::int64_t window_offset;
  /// Empty if the border is zero: the samples in [window_offset, 0) and [input end, padded_end).
  std::vector<BorderSample> border;
  std::int64_t padded_end;
  /// Input rows; for a separable stencil, their sums along the row.
  RowRing ring;
  /// A separable stencil's input.
  Lines incoming;
  std::vector<const float*> window_rows;
};

/// Each thread keeps one, and with it the memory of its largest tile so far.
class TileLayout {
 public:
  void arrange(const FilterJob& job, Columns columns);

  /// One for each stencil; any more are left from earlier plans.
  std::vector<Level> levels;
  /// The columns that are read from the image. Under a wrapping border they may lie outside it.
  Columns source{};
  /// Results on their way through point steps.
  Lines work;
  /// Samples on their way from or to a view that the kernels cannot use directly.
  Lines staged;
  /// A row of zeros, as long as any, with room before it for any window offset.
  const float* zeros = nullptr;
  /// The taps of a window with zero weights.
  std::vector<const float*> tap_sources;
  std::vector<float> tap_weights;

 private:
  std::vector<float> memory_;
};

}  // namespace heddle::cpu
