#include "ops/reference_stage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace heddle::reference {
namespace {

constexpr double roundoff = 0x1p-24;
constexpr double underflow = 0x1p-147;
constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr double largest = std::numeric_limits<float>::max();

/// A sum of products in any order, with the classic bound of n roundings.
class BoundedSum {
 public:
  void add(double weight, Sample sample) {
    value_ += weight * sample.value;
    inherited_ += std::abs(weight) * sample.error;
    if (std::isfinite(sample.value)) {
      magnitude_ += std::abs(weight * sample.value);
      unweighted_ += std::abs(sample.value);
    }
    ++terms_;
  }

  /// Each weight may be off by one rounding, and by `weight_error` more.
  [[nodiscard]] Sample result(double weight_error = 0) const {
    const double roundings = terms_ + 2;
    const double growth = roundings * roundoff / (1 - roundings * roundoff);
    const double reach = magnitude_ + inherited_;
    if (!(reach * (1 + growth) <= largest)) return {value_, unbounded};
    if (!std::isfinite(value_)) return {value_, 0};
    return {value_,
            inherited_ + growth * reach + weight_error * unweighted_ + roundings * underflow};
  }

 private:
  double value_ = 0;
  double inherited_ = 0;
  double magnitude_ = 0;
  double unweighted_ = 0;
  double terms_ = 0;
};

/// Folds a position back into the image one bounce at a time.
std::optional<std::int64_t> inside(std::int64_t at, std::int64_t extent, Border border) {
  const std::int64_t last = extent - 1;
  while (at < 0 || at > last) {
    switch (border) {
      case Border::zero: return std::nullopt;
      case Border::nearest: at = at < 0 ? 0 : last; break;
      case Border::wrap: at += at < 0 ? extent : -extent; break;
      case Border::reflect: at = at < 0 ? -at - 1 : 2 * last + 1 - at; break;
      case Border::mirror: at = last == 0 ? 0 : (at < 0 ? -at : 2 * last - at); break;
    }
  }
  return at;
}

/// The weight of the input pixel at this offset from the output pixel.
struct Tap {
  std::int64_t down;
  std::int64_t right;
  double weight;
};

struct Correlation {
  std::vector<Tap> taps;
  Border border;
  double weight_error = 0;

  [[nodiscard]] std::vector<std::int64_t> rows_needed(std::int64_t y, std::int64_t height) const {
    std::vector<std::int64_t> rows{y};
    for (const Tap& tap : taps) {
      const auto row = inside(y + tap.down, height, border);
      if (row && *row != rows.back()) rows.push_back(*row);
    }
    return rows;
  }

  Row operator()(const Image& input, std::int64_t y) const {
    const std::int64_t channels = std::ssize(input.rows.at(y)) / input.width;
    std::vector<BoundedSum> sums(input.rows.at(y).size());
    for (const Tap& tap : taps) {
      const auto source_y = inside(y + tap.down, input.height, border);
      if (!source_y) continue;
      const Row& source = input.rows.at(*source_y);
      for (std::int64_t x = 0; x < input.width; ++x) {
        const auto source_x = inside(x + tap.right, input.width, border);
        if (!source_x) continue;
        for (std::int64_t c = 0; c < channels; ++c) {
          sums[x * channels + c].add(tap.weight, source[*source_x * channels + c]);
        }
      }
    }
    Row row(sums.size());
    std::ranges::transform(sums, row.begin(), [&](auto& sum) { return sum.result(weight_error); });
    return row;
  }

  [[nodiscard]] Step step() const {
    return {
        [self = *this](std::int64_t y, std::int64_t height) { return self.rows_needed(y, height); },
        *this};
  }
};

/// `direction` is 1 to correlate and -1 to convolve. Zero weights take no part, as in SciPy.
Correlation dense(const Kernel& kernel, int direction, Border border) {
  Correlation correlation{{}, border};
  for (std::int64_t i = 0; i < kernel.height; ++i) {
    for (std::int64_t j = 0; j < kernel.width; ++j) {
      const double weight = kernel.weights[i * kernel.width + j];
      if (weight == 0) continue;
      correlation.taps.push_back(
          {direction * (i - kernel.height / 2), direction * (j - kernel.width / 2), weight});
    }
  }
  return correlation;
}

template <class Weights>
std::vector<Step> separable(const Weights& x, const Weights& y, Border border,
                            double weight_error = 0) {
  Correlation along_rows{{}, border, weight_error};
  Correlation along_columns = along_rows;
  for (std::int64_t i = 0; i < std::ssize(x); ++i) {
    along_rows.taps.push_back({0, i - std::ssize(x) / 2, x[i]});
  }
  for (std::int64_t i = 0; i < std::ssize(y); ++i) {
    along_columns.taps.push_back({i - std::ssize(y) / 2, 0, y[i]});
  }
  return {along_rows.step(), along_columns.step()};
}

Sample magnitude(Sample gx, Sample gy) {
  constexpr double underflow_of_squares = 0x1p-73;
  const double value = std::sqrt(gx.value * gx.value + gy.value * gy.value);
  const double inherited = std::hypot(gx.error, gy.error);
  if (std::isinf(inherited)) return {value, unbounded};
  if (!std::isfinite(value)) return {value, 0};
  const double error = inherited + 3 * roundoff * (value + inherited) + underflow_of_squares;
  return {value, value + error < std::sqrt(largest) ? error : unbounded};
}

Step gradient(Border border) {
  const Correlation across = dense({{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}, 1, border);
  const Correlation down = dense({{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}, 1, border);
  return {across.step().rows_needed, [=](const Image& input, std::int64_t y) {
            Row row = across(input, y);
            std::ranges::transform(row, down(input, y), row.begin(), magnitude);
            return row;
          }};
}

std::vector<std::int64_t> own_row(std::int64_t y, std::int64_t /*height*/) { return {y}; }

template <class Function>
Step each_sample(Function function) {
  return {own_row, [=](const Image& input, std::int64_t y) {
            Row row = input.rows.at(y);
            std::ranges::transform(row, row.begin(), function);
            return row;
          }};
}

/// Passes a row through if its channel count is not that of the weights, which only gray allows.
Step mix(const std::vector<double>& weights) {
  return {own_row, [=](const Image& input, std::int64_t y) {
            const Row& source = input.rows.at(y);
            if (std::ssize(source) != input.width * std::ssize(weights)) return source;
            Row row(input.width);
            for (std::size_t x = 0; x < row.size(); ++x) {
              BoundedSum sum;
              for (std::size_t c = 0; c < weights.size(); ++c) {
                sum.add(weights[c], source[x * weights.size() + c]);
              }
              row[x] = sum.result();
            }
            return row;
          }};
}

struct Definitions {
  using Steps = std::vector<Step>;

  Steps operator()(const stage::Correlate& s) const {
    return {dense(s.kernel, 1, s.border).step()};
  }
  Steps operator()(const stage::Convolve& s) const {
    return {dense(s.kernel, -1, s.border).step()};
  }
  Steps operator()(const stage::Separable& s) const { return separable(s.x, s.y, s.border); }

  Steps operator()(const stage::Gaussian& s) const {
    // Devices may raise a vanishing tap to this, so that it stays clear of subnormals.
    constexpr double smallest_tap = 0x1p-60;
    std::vector<double> taps;
    double sum = 0;
    for (std::int64_t i = -s.radius; i <= s.radius; ++i) {
      sum += taps.emplace_back(std::exp(-std::pow(static_cast<double>(i) / s.sigma, 2) / 2));
    }
    for (double& tap : taps) tap = std::max(tap / sum, std::numeric_limits<double>::min());
    return separable(taps, taps, s.border, smallest_tap);
  }

  Steps operator()(const stage::Box& s) const {
    const std::vector<double> taps(s.size, 1 / static_cast<double>(s.size));
    return separable(taps, taps, s.border);
  }

  Steps operator()(const stage::Sobel& s) const {
    if (!s.axis) return {gradient(s.border)};
    std::vector<double> x{-1, 0, 1};
    std::vector<double> y{1, 2, 1};
    if (s.axis == Axis::y) std::swap(x, y);
    return separable(x, y, s.border);
  }

  Steps operator()(const stage::Mix& s) const {
    return {mix({s.weights.begin(), s.weights.end()})};
  }
  Steps operator()(const stage::Gray& /*s*/) const { return {mix({0.299, 0.587, 0.114})}; }

  Steps operator()(const stage::Threshold& s) const {
    return {each_sample([=](Sample sample) {
      const auto [likely, other] = threshold_outcomes(s, sample);
      if (!std::isfinite(likely.value) || !std::isfinite(other.value)) {
        return Sample{likely.value, sample.error};
      }
      return Sample{likely.value,
                    std::max(likely.error, std::abs(other.value - likely.value) + other.error)};
    })};
  }

  Steps operator()(const stage::Scale& s) const {
    return {each_sample([=](Sample sample) {
      BoundedSum sum;
      sum.add(s.factor, sample);
      sum.add(1, {s.offset, 0});
      return sum.result();
    })};
  }

  Steps operator()(const stage::Abs& /*s*/) const {
    return {
        each_sample([](Sample sample) { return Sample{std::abs(sample.value), sample.error}; })};
  }
};

}  // namespace

std::vector<Step> steps_of(const stage::Stage& stage) { return std::visit(Definitions{}, stage); }

Outcomes threshold_outcomes(const stage::Threshold& threshold, Sample sample) {
  const Sample low{0, 0};
  const Sample high = threshold.high ? Sample{*threshold.high, 0} : sample;
  const bool below = sample.value < threshold.value;
  const bool too_close =
      sample.error > 0 && !(std::abs(sample.value - threshold.value) > sample.error);
  return {below ? low : high, below != too_close ? low : high};
}

}  // namespace heddle::reference
