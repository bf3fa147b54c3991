// One launch of a filter, and what decides its shape.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/driver.hpp"
#include "gpu/kernel_source.hpp"
#include "heddle/dtype.hpp"
#include "ops/filter_plan.hpp"

namespace heddle::gpu {

/// How an image lies in memory, as far as a kernel is compiled for it.
struct Format {
  DType dtype;
  /// Of each group of four pixels: 1, 4, 8 or 16 bytes. 0 if a row's samples are not adjacent.
  int alignment;
  /// A row is a multiple of four pixels, or has room to be one.
  bool whole_quads = false;

  auto operator<=>(const Format&) const = default;
};

/// The widest access, in bytes, that four such pixels divide into.
int quad_alignment(DType dtype, int channels) noexcept;

/// Smaller images get smaller tiles, so that every compute unit has some.
enum class SizeClass : std::uint8_t { tiny, small, medium, large, huge_side };

SizeClass size_class_of(std::int64_t height, std::int64_t width) noexcept;
double typical_pixels(SizeClass size) noexcept;

/// Choices that replace the planner's own, for tuning and for tests.
struct Overrides {
  std::optional<int> tile_width = {};
  std::optional<int> tile_height = {};
  std::optional<int> threads = {};
  std::optional<int> block_height = {};
  /// Longer separable stencils take two steps.
  std::optional<int> longest_whole_separable = {};
  std::optional<bool> shifted = {};
  std::optional<bool> wide = {};
  std::optional<int> run = {};
};

/// The device and the job that passes are planned for.
struct Target {
  driver::Dialect dialect;
  std::int64_t group_local_bytes;
  std::int64_t unit_local_bytes;
  int units;
  /// A power of two.
  int max_threads;
  std::int64_t max_weights;
  SizeClass size;
  Overrides overrides = {};
};

/// Mirrors Arguments in kernels/filter_common.cl, where the weights follow.
struct FilterArguments {
  struct Layout {
    std::int64_t offset, row, pixel, channel;
  };
  Layout in, out;
  std::int64_t held_first, held_rows, width, height, first_row, end_row, tiles_across;
};

/// Keeps a kernel's arguments within the 4 KiB that CUDA allows.
inline constexpr std::int64_t max_argument_weights = 950;

/// Never 0, and even, so that the arguments have one size on the host and the device.
constexpr std::int64_t padded_weight_count(std::int64_t count) { return (count + 2) / 2 * 2; }

/// The steps of one launch.
struct Group {
  int channels;
  std::vector<PointStep> before;
  std::vector<Stencil> stencils;
  Format input;
  Format output;
  /// One dense stencil of any size, through kernels/wide.cl.
  bool wide = false;

  [[nodiscard]] int output_channels() const noexcept;
  /// The floats that it takes as arguments.
  [[nodiscard]] std::int64_t weight_count() const noexcept;
};

struct Pass {
  std::string source;
  /// The passes take the plan's numbers (see weights_of) in turn: first those of a wide window,
  /// in a buffer, then the others after FilterArguments. So new values need no new kernel.
  std::int64_t window_weights;
  std::int64_t argument_weights;
  int tile_width;
  int tile_height;
  int groups_per_tile;
  int threads;
  std::int64_t local_bytes;
  /// Decide which input rows it reads.
  std::int64_t halo_rows;
  Border border;
  int output_channels;
};

/// `forced` alone if it is set.
std::vector<int> choices(std::optional<int> forced, std::vector<int> usual);

/// Every number that the plan's steps take, in their order.
std::vector<float> weights_of(const FilterPlan& plan);

/// The calls that apply `steps` to `pixel`, with the weights from index `next` on, which moves past
/// them. With `one_channel` each is applied to one channel only.
std::string point_calls(std::span<const PointStep> steps, bool one_channel, std::int64_t& next);

/// Defines what kernels/filter_common.cl needs, and includes it.
void include_common(KernelSource& source, const Group& group, const Target& target);

/// A separable stencil as two dense ones: along the rows, then along the columns.
std::array<Stencil, 2> split_separable(const Stencil& stencil);

}  // namespace heddle::gpu
