#include "gpu/pass.hpp"

#include <algorithm>
#include <numeric>

namespace heddle::gpu {
namespace {

int value_count(const PointStep& step) {
  switch (step.kind) {
    case PointStep::Kind::mix: return step.channels;
    case PointStep::Kind::threshold: return 1;
    case PointStep::Kind::abs: return 0;
    default: return 2;
  }
}

}  // namespace

int quad_alignment(DType dtype, int channels) noexcept {
  return std::gcd(16, 4 * channels * static_cast<int>(size_of(dtype)));
}

SizeClass size_class_of(std::int64_t height, std::int64_t width) noexcept {
  // Mirroring doubles a coordinate, which must still fit an int.
  if (std::max(height, width) > 1 << 29) return SizeClass::huge_side;
  if (height * width <= 1 << 17) return SizeClass::tiny;
  return height * width <= 1 << 21 ? SizeClass::small : SizeClass::large;
}

int Group::output_channels() const noexcept {
  return stencils.empty() ? channels_after(before, channels)
                          : channels_after(stencils.back().after, stencils.back().channels);
}

std::int64_t Group::weight_count() const noexcept {
  std::int64_t count = 0;
  for (const PointStep& step : before) count += value_count(step);
  for (const Stencil& stencil : stencils) {
    if (!wide) count += std::ssize(stencil.weights);
    for (const PointStep& step : stencil.after) count += value_count(step);
  }
  return count;
}

double pixel_cost(const Group& group, const Target& target, double instructions,
                  std::int64_t groups) {
  // Measured on an H100: 33e12 instructions and 2.8e12 bytes a second, and 2.5 us a launch.
  constexpr double per_byte = 12;
  constexpr double per_launch = 8e7;
  constexpr std::array typical_pixels{3e4, 5e5, 1e7, 1e9};
  const double memory =
      per_byte * static_cast<double>(group.channels * size_of(group.input.dtype) +
                                     group.output_channels() * size_of(group.output.dtype));
  // Loading and computing overlap only between groups.
  const double overlap = 1 - 1 / static_cast<double>(std::clamp<std::int64_t>(groups, 1, 6));
  return std::max(instructions, memory) + (1 - overlap) * std::min(instructions, memory) +
         per_launch / typical_pixels[static_cast<std::size_t>(target.size)];
}

std::string point_calls(std::span<const PointStep> steps, bool one_channel,
                        std::vector<float>& weights) {
  constexpr std::array names{"mix", "threshold", "binarize", "scale", "abs"};
  std::string calls;
  for (const PointStep& step : steps) {
    calls += fmt::format("point_{}(pixel, {}, a, {}); ", names[static_cast<std::size_t>(step.kind)],
                         one_channel ? 1 : step.channels, weights.size());
    weights.insert(weights.end(), step.values.begin(), step.values.begin() + value_count(step));
  }
  return calls;
}

void include_common(KernelSource& source, const Group& group, const Target& target) {
  source.define("Coord", target.size == SizeClass::huge_side ? "i64" : "int")
      .define("WEIGHT_COUNT", group.padded_weight_count())
      .define("IN_BYTES", size_of(group.input.dtype))
      .define("OUT_BYTES", size_of(group.output.dtype))
      .include("filter_common");
}

std::array<Stencil, 2> split_separable(const Stencil& s) {
  const auto middle = s.weights.begin() + s.width;
  constexpr auto dense = Stencil::Kind::dense;
  return {
      Stencil{dense, s.border, s.channels, s.width, 1, s.anchor_x, 0, {s.weights.begin(), middle}},
      Stencil{dense,
              s.border,
              s.channels,
              1,
              s.height,
              0,
              s.anchor_y,
              {middle, s.weights.end()},
              false,
              s.after}};
}

}  // namespace heddle::gpu
