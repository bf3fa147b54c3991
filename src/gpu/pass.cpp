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
  if (height * width <= 1 << 15) return SizeClass::tiny;
  if (height * width <= 1 << 18) return SizeClass::small;
  return height * width <= 1 << 21 ? SizeClass::medium : SizeClass::large;
}

double typical_pixels(SizeClass size) noexcept {
  return std::array{1.5e4, 1e5, 7e5, 8e6, 1e9}[static_cast<std::size_t>(size)];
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

std::vector<int> choices(std::optional<int> forced, std::vector<int> usual) {
  return forced ? std::vector{*forced} : std::move(usual);
}

std::vector<float> weights_of(const FilterPlan& plan) {
  std::vector<float> weights;
  const auto add = [&](const std::vector<PointStep>& steps) {
    for (const PointStep& step : steps)
      weights.insert(weights.end(), step.values.begin(), step.values.begin() + value_count(step));
  };
  add(plan.before);
  for (const Stencil& stencil : plan.stencils) {
    weights.append_range(stencil.weights);
    add(stencil.after);
  }
  return weights;
}

std::string point_calls(std::span<const PointStep> steps, bool one_channel, std::int64_t& next) {
  constexpr std::array names{"mix", "threshold", "binarize", "scale", "abs"};
  std::string calls;
  for (const PointStep& step : steps) {
    calls += fmt::format("point_{}(pixel, {}, a, {}); ", names[static_cast<std::size_t>(step.kind)],
                         one_channel ? 1 : step.channels, next);
    next += value_count(step);
  }
  return calls;
}

void include_common(KernelSource& source, const Group& group, const Target& target) {
  source.define("Coord", target.size == SizeClass::huge_side ? "i64" : "int")
      .define("WEIGHT_COUNT", padded_weight_count(group.weight_count()))
      .define("IN_BYTES", size_of(group.input.dtype))
      .define("OUT_BYTES", size_of(group.output.dtype))
      .include("filter_common");
}

std::array<Stencil, 2> split_separable(const Stencil& s) {
  Stencil along_rows = s;
  along_rows.kind = Stencil::Kind::dense;
  Stencil along_columns = along_rows;
  along_rows.height = along_columns.width = 1;
  along_rows.anchor_y = along_columns.anchor_x = 0;
  along_rows.weights.resize(s.width);
  along_rows.after.clear();
  along_columns.weights.assign(s.weights.begin() + s.width, s.weights.end());
  return {along_rows, along_columns};
}

}  // namespace heddle::gpu
