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

/// How many samples a loop makes in each row, and what it moves meanwhile.
struct Run {
  std::int64_t count;
  Traffic& traffic;
};

/// A dense window over rows whose samples of one channel are `step` apart.
struct Window {
  const float* weights;
  int width;
  int height;
  int step;
};

/// Makes `block_rows` output rows from `block_rows + height - 1` input rows. `rows[i][0]` lies
/// under the window's first column.
using WindowKernel = void (*)(const float* const* rows, const Window& window, std::byte* const* out,
                              Run run);

/// Loops that end in one element type. They write `block_samples` or more, and what they write
/// must not overlap what they read.
struct StoreKernels {
  /// Null for a height that has no kernel.
  WindowKernel (*window)(int width, int height);
  WindowKernel gradient;
  /// The sum of `sources[i][x]`, weighted by `weights[i]`.
  void (*weighted_sum)(const float* const* sources, const float* weights, int taps, std::byte* out,
                       Run run);
  /// Any step but a mix, or none. As f32 it may work in place, on a multiple of `block_samples`.
  void (*point)(const PointStep* step, const float* in, std::byte* out, std::int64_t count);
};

/// Loops that start from one element type, at any alignment. They touch no more than they are told.
struct LoadKernels {
  void (*convert)(const std::byte* in, float* out, std::int64_t count);
  /// May work in place on f32.
  void (*mix)(const PointStep& step, const std::byte* in, float* out, std::int64_t pixels);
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
  PerType<LoadKernels> from;
  PerType<StoreKernels> to;
};

const RowKernels& row_kernels();

}  // namespace heddle::cpu
