// The state behind a Queue: where each op goes, and the order across devices.
#pragma once

#include <memory>
#include <vector>

#include "runtime/advisor.hpp"
#include "runtime/lane.hpp"

namespace heddle::detail {

class QueueState {
 public:
  QueueState(Policy policy, QueueOptions options);
  /// On an executor whose stream is the caller's.
  QueueState(Backend& backend, std::unique_ptr<Executor> executor, QueueOptions options);
  ~QueueState() { leave_inherited_lanes(); }

  Event submit(Op&& op);
  void wait();
  void wait_for(const Event& event);
  Sequence record(const std::function<void()>& calls);
  [[nodiscard]] bool is_recording() const noexcept { return recording_ && !explaining_; }
  Event replay(const std::shared_ptr<const Recording>& recording);
  std::vector<Placement> explain(const std::function<void()>& calls);
  /// Null unless the queue names one device.
  [[nodiscard]] Backend* pinned() const noexcept {
    return policy_.listed.size() == 1 ? policy_.listed[0] : nullptr;
  }
  /// The driver's stream of a pinned queue. From now on each call is on it when it returns, or has
  /// thrown.
  void* share_stream();

 private:
  /// The device that the queue's name, the op's arrays or its engine call for. Null where there is
  /// a choice. Throws if they do not fit each other.
  [[nodiscard]] Backend* required_device(const Op& op) const;
  /// Where there is a choice, the CPU's lane makes it.
  [[nodiscard]] Backend& place(const Op& op) const;
  void settle_roaming_arrays(Op& op);
  void set_failed_choice_aside();
  /// The device's lane, ordered after all calls so far.
  Lane& enter(Backend& backend);
  Lane& enter_current();
  Event conclude();
  /// Throws a failure that has not been thrown yet.
  void report_fault();
  /// In a forked child, starts afresh. A call that the parent had not finished counts as failed.
  void leave_inherited_lanes();

  Policy policy_;
  QueueOptions options_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  Lane* current_ = nullptr;
  /// The GPU that it last chose for roaming arrays.
  Backend* chosen_ = nullptr;
  std::shared_ptr<Fault> fault_ = std::make_shared<Fault>();
  Recording* recording_ = nullptr;
  bool explaining_ = false;
  /// Set once the caller puts commands on it too.
  driver::Stream* shared_stream_ = nullptr;
  Origin origin_;
};

}  // namespace heddle::detail
