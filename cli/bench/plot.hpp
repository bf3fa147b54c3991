// A chart with two logarithmic axes, as SVG. Its look comes from the page's style sheet.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::cli::bench {

/// Text that stays text in HTML and SVG.
std::string escaped(std::string_view text);

struct Point {
  double x;
  double y;
  /// Shown on hovering.
  std::string label = {};
};

struct Series {
  enum class Style : std::uint8_t { solid, dashed, dots, roof, crossover };
  Style style;
  /// The number in the class "c0", "c1" and so on.
  std::size_t colour;
  std::vector<Point> points;
};

struct Axis {
  std::string title;
  std::function<std::string(double)> tick_label;
};

/// Points that are not above 0 are left out. Empty if that leaves none.
std::string plot(std::vector<Series> all, const Axis& x, const Axis& y, int width, int height);

}  // namespace heddle::cli::bench
