// Running a pipeline over an image, and checking a result against the reference.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "heddle/event.hpp"
#include "heddle/pipeline.hpp"
#include "heddle/queue.hpp"
#include "heddle/view.hpp"

namespace heddle {

/// Filters `input` into `output`, whose shape is `pipeline.output_shape(input.shape())`; a channel
/// axis of 1 may be there or not. Each is u8, u16 or f32, on the host or on the queue's device.
/// They may overlap, at the cost of one copy of the input.
Event filter(Queue& queue, const Pipeline& pipeline, const ConstView& input, const View& output);

struct Mismatch {
  /// Row, column, channel.
  std::array<std::int64_t, 3> index;
  double actual;
  double expected;
  /// The rounding error that this sample is allowed.
  double bound;
};

struct Verification {
  std::int64_t samples = 0;
  /// How many lie outside their rounding bound.
  std::int64_t mismatches = 0;
  std::optional<Mismatch> first;

  [[nodiscard]] bool passed() const noexcept { return mismatches == 0; }
};

/// One line that says how the check went.
std::string to_string(const Verification& verification);

/// Checks a finished result against the scalar, double-precision reference. The views may lie on
/// any device; `input` must still hold the input.
Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output);

}  // namespace heddle
