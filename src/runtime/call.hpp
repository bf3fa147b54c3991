// The state behind an Event.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <string_view>

#include "core/fork.hpp"
#include "ops/executor.hpp"
#include "runtime/job_line.hpp"

namespace heddle {

/// Shared by the calls of a queue from one reported failure to the next.
class Fault {
 public:
  /// Keeps the first.
  void raise(std::exception_ptr error);
  [[nodiscard]] std::exception_ptr error() const noexcept { return raised_ ? error_ : nullptr; }

  /// A wait has thrown the error.
  std::atomic<bool> reported{false};

 private:
  std::once_flag first_;
  std::exception_ptr error_;
  std::atomic<bool> raised_{false};
};

/// What the calls of one queue on one device share, and keep alive.
struct Track {
  Track(detail::Backend& device, std::shared_ptr<driver::Stream> device_stream)
      : backend(device), stream(std::move(device_stream)) {}

  detail::Backend& backend;
  std::shared_ptr<driver::Stream> stream;
  JobLine jobs;
  Origin origin;
  /// Its executor is a Dispatcher.
  bool chooses = false;
};

class detail::Call {
 public:
  Call(std::shared_ptr<Track> track, std::shared_ptr<Fault> fault, bool timed)
      : track_(std::move(track)), fault_(std::move(fault)) {
    if (timed) trace_.emplace();
  }
  ~Call();

  /// Does `work(trace)` unless an earlier call has failed, and keeps what it throws.
  template <class Work>
  void attempt(const Work& work) noexcept {
    error_ = fault_->error();
    if (!error_) guard([&] { work(trace_ ? &*trace_ : nullptr); });
  }

  void set_workers(std::vector<Device> workers) noexcept { workers_ = std::move(workers); }
  /// Waits for the call if its track chooses them.
  [[nodiscard]] std::vector<Device> workers();

  /// The job that attempts this call. Not needed if the caller attempts it at once.
  void set_ticket(JobLine::Ticket ticket) noexcept { ticket_ = ticket; }

  /// Pins the call's end in the device's stream. Markers slow a chain of launches, so this is put
  /// off until somebody waits, or queues more while holding the event.
  void mark() noexcept;
  /// Blocks until the call has ended. Gives its failure, if any.
  std::exception_ptr finish() noexcept;
  /// The same, and quicker, for the last call on its track.
  std::exception_ptr finish_as_last() noexcept;
  [[nodiscard]] bool done() noexcept;
  /// The call's marker, if it has been handed to the device without failing.
  [[nodiscard]] std::shared_ptr<driver::Marker> marker_if_started() noexcept;

  [[nodiscard]] Track& track() const noexcept { return *track_; }
  [[nodiscard]] Fault& fault() const noexcept { return *fault_; }
  [[nodiscard]] const std::optional<Trace>& trace() const noexcept { return trace_; }

 private:
  template <class Work>
  void guard(const Work& work) noexcept {
    try {
      work();
    } catch (const std::bad_alloc&) {
      fail(device_error("out of host memory"));
    } catch (...) {
      fail(std::current_exception());
    }
  }
  void fail(std::exception_ptr error) noexcept;
  std::exception_ptr error() noexcept;
  [[nodiscard]] std::exception_ptr device_error(std::string_view cause) const noexcept;
  /// What finish() gives in a forked child, where nothing may be waited for.
  [[nodiscard]] std::exception_ptr outcome_at_fork() const noexcept;
  std::shared_ptr<driver::Marker> marker() noexcept;

  std::shared_ptr<Track> track_;
  std::shared_ptr<Fault> fault_;
  JobLine::Ticket ticket_ = 0;
  std::optional<Trace> trace_;
  std::vector<Device> workers_;
  std::atomic<bool> ended_{false};
  /// Guards the rest once the call has been attempted.
  std::recursive_mutex mutex_;
  std::exception_ptr error_;
  std::shared_ptr<driver::Marker> marker_;
};

}  // namespace heddle
