// The SIMD loops of a filter, each over one or a few rows, for the instruction set in use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/traffic.hpp"
#include "heddle/dtype.hpp"
#include "ops/filter_plan.hpp"

namespace heddle::cpu {

/// A multiple of every instruction set's block_samples.
inline constexpr std::int64_t max_block_samples = 64;
inline constexpr int max_block_rows = 4;

/// How many samples a loop makes in each row, and what it moves meanwhile.
struct Run {
  std::int64_t count;
  Traffic& traffic;
};

/// A window over rows whose samples of one channel are `step` apart.
struct Window {
  /// Null for the gradient.
  const float* weights;
  int width;
  int height;
  int step;
  bool skips_zeros = false;
};

/// Makes `block_rows` output rows from `block_rows + height - 1` input rows. `rows[i][0]` lies
/// under the window's first column.
using WindowKernel = void (*)(const float* const* rows, const Window& window, std::byte* const* out,
                              Run run);

/// Term j of output row r starts at `rows[r + j * row_step] + j * sample_step`.
struct Terms {
  const float* const* rows;
  int count;
  int row_step;
  int sample_step;
};

/// Loops that end in one element type. They write `block_samples` or more, and what they write
/// must not overlap what they read.
struct StoreKernels {
  WindowKernel (*window)(const Window& window);
  /// Adds the bundles, and then the singles times `weight`, for `block_rows` rows.
  void (*bundled)(Terms bundles, Terms singles, float weight, std::byte* const* out, Run run);
  /// A window of one column of equal weights. `before` holds the sum of all but its last row, and
  /// `after` receives that for the next block.
  void (*sliding)(const float* const* rows, const Window& window, const float* before, float* after,
                  std::byte* const* out, Run run);
  /// Any step but a mix, or none. As f32 it may work in place, on a multiple of `block_samples`.
  void (*point)(const PointStep* step, const float* in, std::byte* out, std::int64_t count);
};

/// Loops that start from one element type, at any alignment. They touch no more than they are told.
struct LoadKernels {
  void (*convert)(const std::byte* in, float* out, std::int64_t count);
  /// May work in place on f32.
  void (*mix)(const PointStep& step, const std::byte* in, float* out, std::int64_t pixels);
  /// A window of one row, to f32. Null for f32, which needs no conversion.
  WindowKernel row_window;
};

template <class Kernels>
struct PerType {
  Kernels u8, u16, f32;

  const Kernels& operator[](DType dtype) const noexcept {
    return dtype == DType::f32 ? f32 : (dtype == DType::u8 ? u8 : u16);
  }
};

struct RowKernels {
  const char* instruction_set;
  int block_rows;
  /// A power of two.
  std::int64_t block_samples;
  /// Longer row windows are quicker on integers that have been converted first.
  int longest_converting_window;
  PerType<LoadKernels> from;
  PerType<StoreKernels> to;

  [[nodiscard]] std::int64_t whole_blocks(std::int64_t samples) const noexcept {
    return (samples + block_samples - 1) & -block_samples;
  }
};

const RowKernels& row_kernels();

}  // namespace heddle::cpu
