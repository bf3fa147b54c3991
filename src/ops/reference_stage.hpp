// Each stage's definition in scalar double precision, with a bound on what f32 may make of it.
// It shares no code with the planner or a kernel, so that it cannot share a mistake.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "ops/stage.hpp"

namespace heddle::reference {

/// Any right f32 result lies within `error` of `value`. The error is infinite where f32 may
/// overflow on the way, and 0 for NaN and infinity, which must be matched.
struct Sample {
  double value;
  double error;
};

using Row = std::vector<Sample>;

/// Only the rows that are needed, so that a large image is checked in bands.
struct Image {
  std::int64_t height;
  std::int64_t width;
  std::map<std::int64_t, Row> rows;
};

struct Step {
  /// The input rows that output row y is made from, in an image of this height.
  std::function<std::vector<std::int64_t>(std::int64_t y, std::int64_t height)> rows_needed;
  std::function<Row(const Image& input, std::int64_t y)> row;
};

/// One step for most stages, and two for the separable ones.
std::vector<Step> steps_of(const stage::Stage& stage);

/// What a threshold may give. The two differ only if the sample is too close to call.
struct Outcomes {
  Sample likely;
  Sample other;
};

Outcomes threshold_outcomes(const stage::Threshold& threshold, Sample sample);

}  // namespace heddle::reference
