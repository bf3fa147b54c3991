// Prefix sums of real numbers, along one axis. Integers wrap in their own type.
#pragma once

#include <optional>

#include "heddle/event.hpp"
#include "heddle/queue.hpp"
#include "heddle/verification.hpp"
#include "heddle/view.hpp"

namespace heddle {

struct ScanOptions {
  /// Whether each sum takes in its own element, or only those before it.
  bool inclusive = false;
  /// Receives the sum of all: one element of the input's type, on the host or the device.
  std::optional<View> total = {};
};

/// The output may be the input.
Event scan(Queue& queue, const ConstView& input, const View& output,
           const ScanOptions& options = {});

/// Checks a finished result against the reference. A wrong total has the index that follows the
/// last.
Verification verify_scan(const ConstView& input, const ConstView& output,
                         const ScanOptions& options = {});

}  // namespace heddle
