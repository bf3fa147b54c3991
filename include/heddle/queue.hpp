// In-order, asynchronous queues, and sequences of calls that are recorded once and replayed.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "heddle/device.hpp"
#include "heddle/event.hpp"
#include "heddle/placement.hpp"
#include "heddle/verification.hpp"
#include "heddle/view.hpp"

namespace heddle {

namespace detail {
class QueueState;
struct Recording;
}  // namespace detail

struct QueueOptions {
  /// Events give times. Costs a few microseconds a call on a GPU.
  bool timed = false;
  /// Each call runs on the caller's thread and has ended, or has thrown, when it returns.
  bool blocking = false;
};

/// Calls that Queue::record collected. It keeps their Arrays alive.
class Sequence {
 public:
  explicit Sequence(std::shared_ptr<const detail::Recording> recording) noexcept
      : recording_(std::move(recording)) {}

  /// The same calls, with each of their views replaced by one of its shape and type.
  [[nodiscard]] Sequence with_views(
      const std::function<ConstView(const ConstView&)>& replace) const;

 private:
  friend class Queue;
  std::shared_ptr<const detail::Recording> recording_;
};

/// What HEDDLE_DEVICE names at this moment, else "auto".
std::string default_device();

/// Calls run in the order they were made, and return before they have ended. Bad arguments throw
/// at once. A later failure is thrown by the next wait, and calls queued until then are dropped.
/// Use a queue from one thread at a time. A forked child may go on using it on the CPU; there,
/// calls that had not ended count as failed, and so does any call on a GPU driver that the parent
/// loaded.
class Queue {
 public:
  /// On default_device().
  Queue() : Queue(QueueOptions{}) {}
  explicit Queue(QueueOptions options);
  /// A device id; "auto", for whichever is predicted to be the fastest at each call; or "all" or
  /// ids joined by commas, to share each call on host data among devices.
  explicit Queue(std::string_view device, QueueOptions options = {});
  explicit Queue(const Device& device, QueueOptions options = {});
  explicit Queue(std::unique_ptr<detail::QueueState> state) noexcept;
  Queue(Queue&& other) noexcept;
  Queue& operator=(Queue&& other) noexcept;
  /// Waits, but cannot report a failure.
  ~Queue();

  /// The one device that it was made for. Throws InputError if it chooses among several.
  [[nodiscard]] Device device() const;

  /// Blocks until every call has ended. Throws a failure that no wait has thrown yet.
  void wait();
  /// Later calls start only after `event`, of any queue and device, has ended. Does not block.
  void wait_for(const Event& event);

  /// Collects the calls that `calls` makes on this queue, without running them.
  [[nodiscard]] Sequence record(const std::function<void()>& calls);
  /// Runs the recorded calls again, on what their memory holds now.
  Event replay(const Sequence& sequence);
  /// Where each call that `calls` makes on this queue would run now, and why. None is run, and
  /// copies, fills and your own kernels are left out.
  [[nodiscard]] std::vector<Placement> explain(const std::function<void()>& calls);
  /// Runs and waits for each call that `calls` makes on this queue, and checks it against the
  /// reference, also if it is in place. Copies, fills and your own kernels get no check.
  [[nodiscard]] std::vector<Verification> verify(const std::function<void()>& calls);

  [[nodiscard]] detail::QueueState& state() const noexcept { return *state_; }

 private:
  std::unique_ptr<detail::QueueState> state_;
};

}  // namespace heddle
