#include "ops/filter_plan.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/os.hpp"

namespace heddle {
namespace {

std::vector<float> gaussian_taps(double sigma, std::int64_t radius) {
  // Far taps would be subnormal, which is a hundred times slower on some processors.
  constexpr double smallest_tap = 0x1p-60;
  std::vector<double> bell;
  for (std::int64_t i = -radius; i <= radius; ++i) {
    const double distance = static_cast<double>(i) / sigma;
    bell.push_back(std::exp(-0.5 * distance * distance));
  }
  const double sum = std::accumulate(bell.begin(), bell.end(), 0.0);
  std::vector<float> taps(bell.size());
  std::ranges::transform(bell, taps.begin(), [&](double height) {
    return static_cast<float>(std::max(height / sum, smallest_tap));
  });
  return taps;
}

int best_bundle(int taps) {
  // A CPU tile holds a row of bundles for each tap, however low the image.
  constexpr int most_taps = 2048;
  int best = 1;
  int fewest = taps;
  for (int bundle = 3; taps <= most_taps && bundle <= std::min(taps, max_bundle); ++bundle) {
    if (bundled_terms(taps, bundle) >= fewest) continue;
    best = bundle;
    fewest = bundled_terms(taps, bundle);
  }
  return best;
}

class Planner {
 public:
  explicit Planner(int channels) : plan_{next_id(), channels, channels, {}, {}, 8.0 * channels} {}

  FilterPlan take() {
    for (const Stencil& stencil : plan_.stencils) plan_.work_per_pixel += stencil.work_per_pixel();
    plan_.structure = std::hash<std::string>{}(structure_of(plan_));
    return std::move(plan_);
  }

  void operator()(const stage::Correlate& stage) { add_dense(stage.kernel, stage.border); }

  void operator()(const stage::Convolve& stage) {
    Stencil& flipped = add_dense(stage.kernel, stage.border);
    std::ranges::reverse(flipped.weights);
    flipped.anchor_x = flipped.width - 1 - flipped.anchor_x;
    flipped.anchor_y = flipped.height - 1 - flipped.anchor_y;
  }

  void operator()(const stage::Separable& stage) { add_separable(stage.x, stage.y, stage.border); }

  void operator()(const stage::Gaussian& stage) {
    const auto taps = gaussian_taps(stage.sigma, stage.radius);
    add_separable(taps, taps, stage.border);
  }

  void operator()(const stage::Box& stage) {
    // Taps that are a power of two keep sums of integers exact, and sums of large floats finite.
    const auto span = static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(stage.size)));
    const std::vector<float> taps(stage.size, static_cast<float>(1 / span));
    add_separable(taps, taps, stage.border).bundle = best_bundle(static_cast<int>(stage.size));
    const double ratio = span / static_cast<double>(stage.size);
    if (ratio != 1) add_point(PointStep::Kind::scale, {static_cast<float>(ratio * ratio), 0});
  }

  void operator()(const stage::Sobel& stage) {
    const std::vector<float> difference{-1, 0, 1};
    const std::vector<float> smooth{1, 2, 1};
    if (!stage.axis) {
      add_stencil(Stencil::Kind::gradient, 3, 3, {}, stage.border);
    } else if (stage.axis == Axis::x) {
      add_separable(difference, smooth, stage.border);
    } else {
      add_separable(smooth, difference, stage.border);
    }
  }

  void operator()(const stage::Mix& stage) {
    if (std::ssize(stage.weights) != plan_.output_channels) {
      fail_input("mix: it has {} weights, but its input has {} channel(s)", stage.weights.size(),
                 plan_.output_channels);
    }
    std::array<float, max_channels> weights{};
    std::ranges::copy(stage.weights, weights.begin());
    add_point(PointStep::Kind::mix, weights);
    plan_.output_channels = 1;
  }

  void operator()(const stage::Gray& /*stage*/) {
    if (plan_.output_channels == 1) return;
    if (plan_.output_channels != 3) {
      fail_input("gray: it needs 1 or 3 channels, not {}; use mix, with a weight for each channel",
                 plan_.output_channels);
    }
    (*this)(stage::Mix{{0.299F, 0.587F, 0.114F}});
  }

  void operator()(const stage::Threshold& stage) {
    add_point(stage.high ? PointStep::Kind::binarize : PointStep::Kind::threshold,
              {stage.value, stage.high.value_or(0)});
  }

  void operator()(const stage::Scale& stage) {
    add_point(PointStep::Kind::scale, {stage.factor, stage.offset});
  }

  void operator()(const stage::Abs& /*stage*/) { add_point(PointStep::Kind::abs, {}); }

 private:
  static std::uint64_t next_id() {
    static std::atomic<std::uint64_t> last{0};
    return ++last;
  }

  Stencil& add_stencil(Stencil::Kind kind, std::int64_t width, std::int64_t height,
                       std::vector<float> weights, Border border) {
    const auto columns = static_cast<int>(width);
    const auto rows = static_cast<int>(height);
    return plan_.stencils.emplace_back(Stencil{kind, border, plan_.output_channels, columns, rows,
                                               columns / 2, rows / 2, std::move(weights)});
  }

  Stencil& add_dense(const Kernel& kernel, Border border) {
    Stencil& stencil =
        add_stencil(Stencil::Kind::dense, kernel.width, kernel.height, kernel.weights, border);
    stencil.skips_zeros = std::ranges::contains(kernel.weights, 0.0F);
    return stencil;
  }

  Stencil& add_separable(const std::vector<float>& x, const std::vector<float>& y, Border border) {
    std::vector<float> weights = x;
    weights.append_range(y);
    return add_stencil(Stencil::Kind::separable, std::ssize(x), std::ssize(y), std::move(weights),
                       border);
  }

  void add_point(PointStep::Kind kind, const std::array<float, max_channels>& values) {
    auto& steps = plan_.stencils.empty() ? plan_.before : plan_.stencils.back().after;
    steps.push_back({kind, plan_.output_channels, values});
    plan_.work_per_pixel += 2.0 * plan_.output_channels;
  }

  FilterPlan plan_;
};

}  // namespace

std::string structure_of(const FilterPlan& plan) {
  std::string text = fmt::format("{}", plan.input_channels);
  const auto add = [&](const std::vector<PointStep>& steps) {
    for (const PointStep& step : steps) text += fmt::format(" p{}", static_cast<int>(step.kind));
  };
  add(plan.before);
  for (const Stencil& s : plan.stencils) {
    text +=
        fmt::format(" s{} {} {} {} {} {} {}", static_cast<int>(s.kind), static_cast<int>(s.border),
                    s.width, s.height, s.anchor_x, s.anchor_y, s.skips_zeros);
    add(s.after);
  }
  return text;
}

FilterPlan plan_filter(std::span<const std::shared_ptr<const stage::Stage>> stages, int channels) {
  const os::IeeeScope ieee;
  Planner planner{channels};
  for (const auto& stage : stages) std::visit(planner, *stage);
  return planner.take();
}

int image_channels(const Shape& shape) {
  if (shape.rank() < 2 || shape.rank() > 3 || shape[2] < 1 || shape[2] > max_channels) {
    fail_input("filter: the shape {} is not height x width, or height x width x 1 to {} channels",
               to_string(shape), max_channels);
  }
  return static_cast<int>(shape[2]);
}

Halo total_halo(std::span<const Stencil> stencils) noexcept {
  Halo total;
  for (const Stencil& stencil : stencils) {
    total.x += stencil.halo().x;
    total.y += stencil.halo().y;
  }
  return total;
}

int channels_after(std::span<const PointStep> steps, int channels) noexcept {
  return std::ranges::contains(steps, PointStep::Kind::mix, &PointStep::kind) ? 1 : channels;
}

}  // namespace heddle
