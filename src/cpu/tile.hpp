// Runs a whole plan over one rectangle of the output, a few rows at a time.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/row_kernels.hpp"
#include "heddle/view.hpp"
#include "ops/filter_plan.hpp"
#include "ops/rows.hpp"

namespace heddle::cpu {

/// How the rows of the two images reach and leave the cache.
enum class Flow : std::uint8_t {
  /// They are there already, or are not dense.
  on_demand,
  fetched_ahead,
  /// The input is fetched ahead, and the output is written behind, past the cache.
  streamed,
};

/// A plan, or consecutive steps of one.
struct Steps {
  std::span<const PointStep> before;
  std::span<const Stencil> stencils;
  std::int64_t input_channels;
  std::int64_t output_channels;
};

struct FilterJob {
  Steps plan;
  const RowKernels& kernels;
  const ConstView& input;
  const View& output;
  Flow flow;
  /// Rows that move through the steps together: whole blocks, and more of them for narrow tiles.
  std::int64_t batch_rows;

  const std::byte* first_input = input.data();
  std::byte* first_output = output.data();
  bool input_is_packed = input.is_dense(1);
};

/// Pixel columns [begin, end).
struct Columns {
  std::int64_t begin;
  std::int64_t end;

  [[nodiscard]] std::int64_t count() const noexcept { return end - begin; }
};

/// Whether tiles must span the image. They must if a stencil wraps round what another has mirrored.
bool needs_whole_rows(const Steps& plan) noexcept;

/// Whether the stencil is a box whose sums are exact, so that a running sum gives the same bits.
bool slides(const Steps& plan, const Stencil& stencil, DType input) noexcept;

/// Allocates only when this thread has not yet run a tile as large.
void run_tile(const FilterJob& job, Columns columns, Rows rows);

}  // namespace heddle::cpu
