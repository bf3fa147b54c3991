// Running a pipeline over an image, and checking a result against the reference.
#pragma once

#include "heddle/event.hpp"
#include "heddle/pipeline.hpp"
#include "heddle/queue.hpp"
#include "heddle/verification.hpp"
#include "heddle/view.hpp"

namespace heddle {

/// Filters `input` into `output`, whose shape is `pipeline.output_shape(input.shape())`; a channel
/// axis of 1 may be there or not. Each is u8, u16 or f32, on the host or on the queue's device.
/// They may overlap, at the cost of one copy of the input.
Event filter(Queue& queue, const Pipeline& pipeline, const ConstView& input, const View& output);

/// Checks a finished result against the scalar, double-precision reference. The views may lie on
/// any device; `input` must still hold the input.
Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output);

}  // namespace heddle
