// The state behind a Queue: where each op goes, and the order across devices.
#pragma once

#include <memory>
#include <vector>

#include "runtime/lane.hpp"

namespace heddle::detail {

class QueueState {
 public:
  /// `pinned` is null for "auto".
  QueueState(Backend* pinned, QueueOptions options);
  ~QueueState() { leave_inherited_lanes(); }

  Event submit(Op&& op);
  void wait();
  void wait_for(const Event& event);
  Sequence record(const std::function<void()>& calls);
  [[nodiscard]] bool is_recording() const noexcept { return recording_ != nullptr; }
  Event replay(const std::shared_ptr<const Recording>& recording);

 private:
  /// Throws InputError if the op's memory is not where this queue can use it.
  [[nodiscard]] Backend& place(const Op& op) const;
  /// The device's lane, ordered after all calls so far.
  Lane& enter(Backend& backend);
  Lane& enter_current();
  Event conclude();
  /// In a forked child, starts afresh. A call that the parent had not finished counts as failed.
  void leave_inherited_lanes();

  Backend* pinned_;
  QueueOptions options_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  Lane* current_ = nullptr;
  std::shared_ptr<Fault> fault_ = std::make_shared<Fault>();
  Recording* recording_ = nullptr;
  Origin origin_;
};

}  // namespace heddle::detail
