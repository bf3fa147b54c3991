#include "heddle/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "heddle/view.hpp"
#include "ops/pipeline_state.hpp"

namespace heddle {
namespace {

void require_finite(std::string_view stage, std::string_view what, std::span<const float> values) {
  const auto bad = std::ranges::find_if_not(values, [](float v) { return std::isfinite(v); });
  if (bad != values.end()) fail_input("{}: {} must be finite, not {}", stage, what, *bad);
}

void require_side(std::string_view stage, std::string_view what, std::int64_t side) {
  if (side < 1 || side > max_kernel_side) {
    fail_input("{}: {} must be from 1 to {}, not {}", stage, what, max_kernel_side, side);
  }
}

void require_valid(std::string_view stage, const Kernel& kernel) {
  require_side(stage, "the kernel's height", kernel.height);
  require_side(stage, "the kernel's width", kernel.width);
  if (kernel.height * kernel.width != std::ssize(kernel.weights)) {
    fail_input("{}: a {}x{} kernel cannot have {} weights", stage, kernel.height, kernel.width,
               kernel.weights.size());
  }
  if (std::ssize(kernel.weights) > max_kernel_weights) {
    fail_input("{}: the kernel has {} weights; the limit is {}", stage, kernel.weights.size(),
               max_kernel_weights);
  }
  require_finite(stage, "each weight", kernel.weights);
}

void require_sigma(double sigma) {
  if (!(sigma > 0) || std::isinf(sigma)) {
    fail_input("gaussian: sigma must be a finite number above 0, not {}", sigma);
  }
}

}  // namespace

Kernel::Kernel(std::initializer_list<std::initializer_list<float>> rows)
    : height(std::ssize(rows)), width(height > 0 ? std::ssize(*rows.begin()) : 0) {
  for (const auto& row : rows) {
    if (std::ssize(row) != width) {
      fail_input("kernel: one row has {} weights and another has {}", width, row.size());
    }
    weights.insert(weights.end(), row);
  }
}

Kernel::Kernel(std::int64_t row_count, std::int64_t row_length, std::vector<float> values)
    : height(row_count), width(row_length), weights(std::move(values)) {
  detail::require_size(std::ssize(weights), {height, width});
}

const FilterPlan& detail::PipelineState::plan(int channels) const {
  auto& slot = plans_.at(channels - 1);
  const FilterPlan* known = slot;
  if (known) return *known;
  auto made = std::make_unique<const FilterPlan>(plan_filter(stages_, channels));
  return slot.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

Pipeline::Pipeline()
    : Pipeline(std::make_shared<const detail::PipelineState>(detail::PipelineState::Stages{})) {}

Pipeline::Pipeline(std::shared_ptr<const detail::PipelineState> state) noexcept
    : state_(std::move(state)) {}

template <class NextStage>
Pipeline Pipeline::then(NextStage stage) const {
  auto stages = state_->stages();
  if (std::ssize(stages) == max_stages) fail_input("pipeline: more than {} stages", max_stages);
  stages.push_back(std::make_shared<const stage::Stage>(std::move(stage)));
  return Pipeline{std::make_shared<const detail::PipelineState>(std::move(stages))};
}

Pipeline Pipeline::correlate(Kernel kernel, Border border) const {
  require_valid("correlate", kernel);
  return then(stage::Correlate{std::move(kernel), border});
}

Pipeline Pipeline::convolve(Kernel kernel, Border border) const {
  require_valid("convolve", kernel);
  return then(stage::Convolve{std::move(kernel), border});
}

Pipeline Pipeline::separable(std::vector<float> x, std::vector<float> y, Border border) const {
  require_side("separable", "the length of x", std::ssize(x));
  require_side("separable", "the length of y", std::ssize(y));
  require_finite("separable", "each weight of x", x);
  require_finite("separable", "each weight of y", y);
  return then(stage::Separable{std::move(x), std::move(y), border});
}

Pipeline Pipeline::gaussian(double sigma, Border border) const {
  require_sigma(sigma);
  const double radius = std::floor(4 * sigma + 0.5);
  if (2 * radius + 1 > max_kernel_side) {
    fail_input("gaussian: sigma={} needs more than {} taps", sigma, max_kernel_side);
  }
  return then(stage::Gaussian{sigma, static_cast<std::int64_t>(radius), border});
}

Pipeline Pipeline::gaussian(double sigma, std::int64_t size, Border border) const {
  require_sigma(sigma);
  require_side("gaussian", "size", size);
  if (size % 2 == 0) fail_input("gaussian: size must be odd, not {}", size);
  return then(stage::Gaussian{sigma, size / 2, border});
}

Pipeline Pipeline::box(std::int64_t size, Border border) const {
  require_side("box", "size", size);
  return then(stage::Box{size, border});
}

Pipeline Pipeline::sobel(Border border) const { return then(stage::Sobel{std::nullopt, border}); }

Pipeline Pipeline::sobel(Axis axis, Border border) const {
  return then(stage::Sobel{axis, border});
}

Pipeline Pipeline::mix(std::vector<float> weights) const {
  if (weights.empty() || weights.size() > max_channels) {
    fail_input("mix: needs 1 to {} weights, not {}", max_channels, weights.size());
  }
  require_finite("mix", "each weight", weights);
  return then(stage::Mix{std::move(weights)});
}

Pipeline Pipeline::gray() const { return then(stage::Gray{}); }

Pipeline Pipeline::threshold(float value, std::optional<float> high) const {
  require_finite("threshold", "value and high", std::array{value, high.value_or(0)});
  return then(stage::Threshold{value, high});
}

Pipeline Pipeline::scale(float factor, float offset) const {
  require_finite("scale", "factor and offset", std::array{factor, offset});
  return then(stage::Scale{factor, offset});
}

Pipeline Pipeline::abs() const { return then(stage::Abs{}); }

Shape Pipeline::output_shape(const Shape& input) const {
  const FilterPlan& plan = state_->plan(image_channels(input));
  return plan.output_channels == plan.input_channels ? input : Shape{input[0], input[1]};
}

Halo Pipeline::halo() const {
  // Only the channel stages depend on the channel count, and they have no halo.
  Halo halo;
  for (const auto& stage : state_->stages()) {
    if (std::holds_alternative<stage::Mix>(*stage)) continue;
    const Halo own = total_halo(plan_filter({&stage, 1}, 1).stencils);
    halo = {halo.x + own.x, halo.y + own.y};
  }
  return halo;
}

}  // namespace heddle
