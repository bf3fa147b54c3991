#include "plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace heddle::cli::bench {
namespace {

/// From values to pixels.
class Scale {
 public:
  Scale(const std::vector<Series>& all, double Point::* coordinate, double first, double last)
      : first_(first), last_(last) {
    for (const Series& series : all) {
      for (const Point& point : series.points) {
        low_ = std::min(low_, std::log10(point.*coordinate));
        high_ = std::max(high_, std::log10(point.*coordinate));
      }
    }
    const double margin = std::max(0.04 * (high_ - low_), (1.2 - (high_ - low_)) / 2);
    low_ -= margin;
    high_ += margin;
  }

  double operator()(double value) const {
    return std::lerp(first_, last_, (std::log10(value) - low_) / (high_ - low_));
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    const int step = 1 + static_cast<int>(high_ - low_) / 7;
    for (int exponent = static_cast<int>(std::ceil(low_)); exponent <= high_; exponent += step)
      values.push_back(std::pow(10, exponent));
    return values;
  }

 private:
  double first_;
  double last_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

std::string draw(const Series& series, const Scale& x, const Scale& y) {
  constexpr std::array classes{"solid", "dashed", "dots", "roof", "crossover"};
  std::string path;
  std::string marks;
  for (const Point& point : series.points) {
    path += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
    if (series.style == Series::Style::roof) continue;
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                         x(point.x), y(point.y), series.style == Series::Style::crossover ? 7 : 3,
                         escaped(point.label));
  }
  const bool has_line =
      series.style != Series::Style::dots && series.style != Series::Style::crossover;
  return fmt::format(R"(<g class="c{} {}">{}{}</g>)", series.colour,
                     classes[static_cast<std::size_t>(series.style)],
                     has_line ? fmt::format(R"(<polyline points="{}"/>)", path) : "", marks);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool is_markup = std::string_view{"&<>\"'"}.contains(c);
    safe += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string plot(std::vector<Series> all, const Axis& x, const Axis& y, int width, int height) {
  for (Series& series : all)
    std::erase_if(series.points,
                  [](const Point& p) { return !(p.x > 0 && p.y > 0 && std::isfinite(p.x * p.y)); });
  std::erase_if(all, [](const Series& series) { return series.points.empty(); });
  if (all.empty()) return "";
  const int left = 52;
  const int top = 20;
  const int right = width - 12;
  const int bottom = height - 36;
  const Scale across{all, &Point::x, left, static_cast<double>(right)};
  const Scale up{all, &Point::y, static_cast<double>(bottom), top};
  std::string svg =
      fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} against {}">)", width,
                  height, escaped(y.title), escaped(x.title));
  for (const double tick : across.ticks()) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
        across(tick), top, bottom, bottom + 14, escaped(x.tick_label(tick)));
  }
  for (const double tick : up.ticks()) {
    svg += fmt::format(
        R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4}</text>)",
        up(tick), left, right, left - 6, escaped(y.tick_label(tick)));
  }
  svg += fmt::format(
      R"(<text x="{}" y="{}" text-anchor="middle">{}</text><text x="{}" y="12">{}</text>)",
      (left + right) / 2, height - 5, escaped(x.title), left, escaped(y.title));
  for (const Series& series : all) svg += draw(series, across, up);
  return svg + "</svg>";
}

}  // namespace heddle::cli::bench
