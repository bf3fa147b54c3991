// The stages of a pipeline, as the user stated them.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "heddle/pipeline.hpp"

namespace heddle::stage {

struct Correlate {
  Kernel kernel;
  Border border;
};
struct Convolve {
  Kernel kernel;
  Border border;
};
struct Separable {
  std::vector<float> x;
  std::vector<float> y;
  Border border;
};
struct Gaussian {
  double sigma;
  std::int64_t radius;
  Border border;
};
struct Box {
  std::int64_t size;
  Border border;
};
struct Sobel {
  std::optional<Axis> axis;
  Border border;
};
struct Mix {
  std::vector<float> weights;
};
struct Gray {};
struct Threshold {
  float value;
  std::optional<float> high;
};
struct Scale {
  float factor;
  float offset;
};
struct Abs {};

using Stage = std::variant<Correlate, Convolve, Separable, Gaussian, Box, Sobel, Mix, Gray,
                           Threshold, Scale, Abs>;

}  // namespace heddle::stage
