// A pipeline lowered to the arithmetic that every device performs, operation for operation. This
// file is why the bits are the same everywhere: a back end may reorder pixels, never these steps.
//
// `sum` below starts from +0 and applies fma(weight, sample, sum) tap by tap, in ascending order.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "heddle/pipeline.hpp"
#include "ops/stage.hpp"

namespace heddle {

inline constexpr int max_channels = 4;
inline constexpr int max_bundle = 32;

/// A step that needs no neighbours.
struct PointStep {
  enum class Kind : std::uint8_t {
    mix,        ///< The sum over the channels, weighted by `values`. Leaves one channel.
    threshold,  ///< v < values[0] ? 0 : v
    binarize,   ///< v < values[0] ? 0 : values[1]
    scale,      ///< fma(values[0], v, values[1])
    abs,
  };
  Kind kind;
  /// Of its input.
  int channels;
  std::array<float, max_channels> values;
};

/// What one sum costs where bundles are shared, with two for storing a bundle.
constexpr int bundled_terms(int taps, int bundle) {
  return bundle + 2 + taps / bundle + taps % bundle;
}

/// A step that reads a window of each channel, and the point steps that follow it.
struct Stencil {
  enum class Kind : std::uint8_t {
    /// The sum over the window, row by row.
    dense,
    /// The sum along each row with the first `width` weights, then down those sums with the rest.
    separable,
    /// In each row i of a 3x3 window, d[i] = right - left and s[i] = fma(2, middle, left) + right.
    /// Then gx = fma(2, d[1], d[0]) + d[2], gy = s[2] - s[0], and sqrt(fma(gx, gx, gy * gy)).
    gradient,
  };
  Kind kind;
  Border border;
  int channels;
  int width;
  int height;
  /// The window's column and row that lie on the output pixel.
  int anchor_x;
  int anchor_y;
  std::vector<float> weights;
  /// Some weights are 0 and take no part, so that NaN and infinity do not spread through them.
  bool skips_zeros = false;
  std::vector<PointStep> after = {};
  /// Above 1, all weights are equal, and each whole run of so many taps is summed apart and then
  /// added. The taps left over follow one by one. Neighbouring windows can share such bundles.
  int bundle = 1;

  /// Equal on both sides, so that a mirrored position lies within it too.
  [[nodiscard]] Halo halo() const noexcept { return {width / 2, height / 2}; }
  /// About how many operations one pixel takes, without the point steps.
  [[nodiscard]] double work_per_pixel() const noexcept {
    if (bundle > 1) return 2.0 * bundled_terms(width, bundle) * channels;
    return (kind == Kind::gradient ? 16.0 : static_cast<double>(weights.size())) * channels;
  }
};

struct FilterPlan {
  /// Unique in the process, so that back ends can remember what they built for this plan.
  std::uint64_t id;
  int input_channels;
  int output_channels;
  std::vector<PointStep> before;
  std::vector<Stencil> stencils;
  /// About how many operations one pixel takes.
  double work_per_pixel;
  /// A hash of structure_of.
  std::uint64_t structure = 0;
};

/// Equal for plans that differ only in their weights.
std::string structure_of(const FilterPlan& plan);

/// Throws InputError if a stage does not fit the channels that reach it.
FilterPlan plan_filter(std::span<const std::shared_ptr<const stage::Stage>> stages, int channels);

/// Throws InputError unless the shape is an image's.
int image_channels(const Shape& shape);

Halo total_halo(std::span<const Stencil> stencils) noexcept;

/// The channel count after `steps`.
int channels_after(std::span<const PointStep> steps, int channels) noexcept;

}  // namespace heddle
