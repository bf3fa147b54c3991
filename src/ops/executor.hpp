// What the runtime needs from a device: a Backend for the device, an Executor for each queue.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/driver.hpp"
#include "core/trace.hpp"
#include "heddle/device.hpp"
#include "ops/op.hpp"

namespace heddle {

/// A list of ops in a form that one executor can start all at once.
class Replay {
 public:
  virtual ~Replay() = default;
  virtual void start(Trace* trace) = 0;
};

/// Runs ops in order, called by one thread at a time. `trace` is null unless the queue is timed.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Whether run() would return within microseconds, so that the caller's thread may as well do it.
  [[nodiscard]] virtual bool is_quick(const Op& op) = 0;
  /// Has finished with all host memory when it returns. Work on stream() may still be running.
  virtual void run(const Op& op, Trace* trace) = 0;
  /// After run() has thrown: whether an output in host memory may have changed.
  [[nodiscard]] virtual bool may_have_written() const { return true; }
  /// Whether it hands each op to devices of its choice.
  [[nodiscard]] virtual bool chooses() const { return false; }
  /// For an executor that chooses: the devices that it has used since it was last asked,
  /// or none for the CPU alone.
  [[nodiscard]] virtual std::vector<Device> take_workers() { return {}; }
  /// Where the device's work is queued. Null if run() leaves nothing running.
  [[nodiscard]] virtual std::shared_ptr<driver::Stream> stream() const { return nullptr; }
  /// Null if there is nothing faster than running the ops one by one.
  [[nodiscard]] virtual std::unique_ptr<Replay> prepare(std::span<const Op> /*ops*/) {
    return nullptr;
  }
};

class detail::Backend {
 public:
  explicit Backend(DeviceInfo info) : info_(std::move(info)) {}
  virtual ~Backend() = default;

  [[nodiscard]] const DeviceInfo& info() const noexcept { return info_; }

  [[nodiscard]] virtual std::unique_ptr<Executor> make_executor() = 0;
  [[nodiscard]] virtual View allocate(DType dtype, const Shape& shape) {
    return heddle::allocate(dtype, shape);
  }
  [[nodiscard]] virtual View allocate_page_locked(DType dtype, const Shape& shape) {
    return heddle::allocate(dtype, shape);
  }

 private:
  DeviceInfo info_;
};

}  // namespace heddle
