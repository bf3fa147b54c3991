// Which rows and columns a stencil reads, given its border.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "heddle/pipeline.hpp"

namespace heddle {

/// The position in [0, extent) that stands for `position`, or -1 where the border is zero.
constexpr std::int64_t border_position(std::int64_t position, std::int64_t extent, Border border) {
  if (position >= 0 && position < extent) return position;
  if (border == Border::zero) return -1;
  if (border == Border::wrap) return modulo(position, extent);
  if (border == Border::nearest || extent == 1) return position < 0 ? 0 : extent - 1;
  const std::int64_t repeated = border == Border::reflect ? 1 : 0;
  const std::int64_t period = 2 * (extent - 1 + repeated);
  const std::int64_t phase = modulo(position, period);
  return phase < extent ? phase : period - repeated - phase;
}

/// Consecutive rows of an image. They may run past the last row and go on at row 0, which is what
/// a wrapping border needs at the top and the bottom.
struct Rows {
  std::int64_t first;
  std::int64_t count;
};

/// The rows that a stencil of this radius reads in order to make `rows`.
constexpr Rows rows_read(Rows rows, std::int64_t radius, Border border, std::int64_t height) {
  std::int64_t begin = rows.first - radius;
  std::int64_t end = rows.first + rows.count + radius;
  if (border != Border::wrap && rows.first + rows.count <= height) {
    begin = std::max<std::int64_t>(begin, 0);
    end = std::min(end, height);
  }
  if (end - begin >= height) return {0, height};
  return {modulo(begin, height), end - begin};
}

/// Calls `visit(run, skipped)` for the one or two parts of `rows` that do not pass the last row.
/// `skipped` counts the rows before that part.
template <class Visit>
void for_each_run(Rows rows, std::int64_t height, const Visit& visit) {
  const std::int64_t head = std::min(rows.count, height - rows.first);
  visit(Rows{rows.first, head}, std::int64_t{0});
  if (head < rows.count) visit(Rows{0, rows.count - head}, head);
}

}  // namespace heddle
