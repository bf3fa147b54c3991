// The calls of one queue on one device.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "heddle/queue.hpp"
#include "runtime/call.hpp"

namespace heddle {

struct detail::Recording {
  std::vector<Op> ops;
};

class Lane {
 public:
  using CallPointer = std::shared_ptr<detail::Call>;
  using FaultPointer = std::shared_ptr<Fault>;

  Lane(detail::Backend& backend, QueueOptions options, std::unique_ptr<Executor> executor);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  [[nodiscard]] detail::Backend& backend() const noexcept { return track_->backend; }
  /// Null before the first call.
  [[nodiscard]] const CallPointer& last() const noexcept { return last_; }
  [[nodiscard]] driver::Stream* stream() const noexcept { return track_->stream.get(); }

  /// Hands the calls so far to the device, and all later ones before they return.
  void keep_in_step();
  void run(Op&& op, const FaultPointer& fault);
  /// Every op of the recording belongs on this lane.
  void replay(const std::shared_ptr<const detail::Recording>& recording, const FaultPointer& fault);
  void wait_for(const CallPointer& other, const FaultPointer& fault);
  /// A call that does nothing.
  void pass(const FaultPointer& fault);

 private:
  struct Prepared {
    std::weak_ptr<const detail::Recording> recording;
    std::unique_ptr<Replay> replay;
  };

  /// Quick work is done on the caller's thread if nothing is ahead of it.
  template <class Work>
  void submit(const FaultPointer& fault, bool quick, Work work);
  [[nodiscard]] Prepared* find_prepared(const std::shared_ptr<const detail::Recording>& recording);

  QueueOptions options_;
  /// With `prepared_`, touched only by a job, or by the caller while no job is pending.
  std::unique_ptr<Executor> executor_;
  std::vector<Prepared> prepared_;
  std::shared_ptr<Track> track_;
  CallPointer last_;
  bool last_marks_itself_ = false;
  bool is_in_step_ = false;
};

}  // namespace heddle
