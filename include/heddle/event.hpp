// The progress and the times of one queued call.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "heddle/device.hpp"

namespace heddle {

namespace detail {
class Call;
}

enum class Phase { compile, upload, kernel, download };

std::string_view name_of(Phase phase) noexcept;

/// One piece of a call's work. A call on host data has several of each phase, which overlap.
struct Span {
  Phase phase;
  /// On the host's clock, for every device.
  std::chrono::steady_clock::time_point start;
  /// Measured by the device.
  double seconds;
  /// The id of that device.
  std::string_view device = {};
};

/// A handle that is cheap to copy, may outlive its queue, and may be used from any thread.
class Event {
 public:
  explicit Event(std::shared_ptr<detail::Call> call) noexcept : call_(std::move(call)) {}

  /// Blocks until the call has ended. Throws if it failed, or was dropped after an earlier failure.
  void wait() const;
  /// Whether wait() would return or throw at once.
  [[nodiscard]] bool done() const;
  /// The devices that do the work. Where the queue chooses, this waits until the call has run.
  [[nodiscard]] std::vector<Device> devices() const;
  /// The first of those.
  [[nodiscard]] Device device() const { return devices().front(); }

  /// Waits, then gives the pieces of the call. Needs a queue with QueueOptions::timed.
  [[nodiscard]] std::vector<Span> spans() const;
  /// Waits, then gives the device time from the first piece's start to the last one's end,
  /// compilation left out. Needs a queue with QueueOptions::timed.
  [[nodiscard]] double seconds() const;

  [[nodiscard]] const std::shared_ptr<detail::Call>& call() const noexcept { return call_; }

 private:
  std::shared_ptr<detail::Call> call_;
};

}  // namespace heddle
