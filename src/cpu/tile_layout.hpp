// Where one tile keeps its rows between the steps of a plan.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/row_ring.hpp"
#include "cpu/tile.hpp"

namespace heddle::cpu {

/// Lines of scratch memory.
struct Lines {
  float* first = nullptr;
  std::int64_t pitch = 0;

  float* operator()(std::int64_t index) const noexcept { return first + index * pitch; }
};

/// One sample past the image's edge, and the sample that it repeats.
struct BorderSample {
  std::int64_t target;
  std::int64_t source;
};

/// One stencil within one tile. Offsets count samples from the first input column.
struct Level {
  /// Extends a line of input by the stencil's border.
  void pad(float* line) const;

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
  /// A bundled stencil's sums of `bundle` rows, and pointers to those under a batch's windows. The
  /// ring counts rows from the top of the border.
  RowRing bundles;
  std::vector<const float*> bundle_rows;
  /// If it slides (see `slides`): two lines for the running sum, and the row that the first is for.
  std::array<float*, 2> running;
  std::int64_t running_row;
  /// If set, the windows of these output columns read the image where it is, and only the input
  /// of the others is copied.
  std::optional<Columns> in_place;
};

/// Each thread keeps one, and with it the memory of its largest tile so far.
class TileLayout {
 public:
  void arrange(const FilterJob& job, Columns columns);

  /// One for each stencil; any more are left from earlier plans.
  std::vector<Level> levels;
  /// The columns that are read from the image. Under a wrapping border they may lie outside it.
  Columns source{};
  /// The parts of them that are copied. None passes the image's edge.
  std::vector<Columns> loaded;
  /// Results on their way through point steps.
  Lines work;
  /// Results on their way to an output that the kernels do not write directly.
  std::array<Lines, 2> staged;
  /// A line that holds nothing from one kernel to the next.
  float* spare = nullptr;
  /// A row of zeros, as long as any.
  const float* zeros = nullptr;

 private:
  void choose_loads(const FilterJob& job);

  std::vector<float> memory_;
};

}  // namespace heddle::cpu
