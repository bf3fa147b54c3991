#include "runtime/queue_state.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/memory.hpp"
#include "runtime/registry.hpp"

namespace heddle::detail {

QueueState::QueueState(Backend* pinned, QueueOptions options) : pinned_(pinned), options_(options) {
  // A named device starts now, so that one which cannot fails here.
  if (pinned_) enter(*pinned_);
}

Backend& QueueState::place(const Op& op) const {
  const auto views = views_of(op).all();
  Backend* holder = nullptr;
  for (const ConstView* view : views) {
    if (view && !holder) holder = holder_of(*view);
  }
  if (std::holds_alternative<CopyOp>(op) || std::holds_alternative<FillOp>(op))
    return holder ? *holder : cpu_backend();

  const auto* gemm = std::get_if<GemmOp>(&op);
  const std::string_view needed = gemm ? device_kind_for(gemm->engine) : "";
  Backend& chosen = pinned_          ? *pinned_
                    : holder         ? *holder
                    : needed.empty() ? cpu_backend()
                                     : Device{needed}.backend();
  const DeviceInfo& info = chosen.info();
  if (!info.id.starts_with(needed)) {
    fail_input("gemm: the {} engine needs a {} device, but this call runs on {}",
               name_of(gemm->engine), needed, info.id);
  }
  for (const ConstView* view : views) {
    if (const Backend* other = view ? holder_of(*view) : nullptr; other && other != &chosen) {
      fail_input("{}: it runs on {}, but an array is on {}; copy that first", name_of(op), info.id,
                 other->info().id);
    }
  }
  if (!info.has_f64 && needs_f64(op)) {
    fail_device("{}: {} has no f64 arithmetic; use f32, or another device", name_of(op), info.id);
  }
  return chosen;
}

void QueueState::leave_inherited_lanes() {
  if (!origin_.inherited()) return;
  std::exception_ptr error = fault_->error();
  if (!error && current_ && current_->last()) error = current_->last()->finish();
  const bool reported = std::exchange(fault_, std::make_shared<Fault>())->reported;
  if (error && !reported) fault_->raise(error);
  abandon(lanes_);
  current_ = nullptr;
  origin_ = {};
}

Lane& QueueState::enter(Backend& backend) {
  leave_inherited_lanes();
  if (fault_->reported) fault_ = std::make_shared<Fault>();
  if (current_ && &current_->backend() == &backend) return *current_;
  auto lane = std::ranges::find(lanes_, &backend, [](const auto& l) { return &l->backend(); });
  if (lane == lanes_.end()) lane = lanes_.insert(lane, std::make_unique<Lane>(backend, options_));
  if (current_ && current_->last()) {
    // A failure that was already reported must not be inherited.
    if (current_->last()->fault().reported) {
      current_->last()->finish();
    } else {
      (*lane)->wait_for(current_->last(), fault_);
    }
  }
  current_ = lane->get();
  return *current_;
}

Lane& QueueState::enter_current() {
  leave_inherited_lanes();
  return enter(current_ ? current_->backend() : cpu_backend());
}

Event QueueState::conclude() {
  if (options_.blocking) wait();
  return Event{current_->last()};
}

Event QueueState::submit(Op&& op) {
  Backend& backend = place(op);
  if (const auto* copy = std::get_if<CopyOp>(&op)) {
    // Two devices share no memory but the host's.
    if (const Backend* source = holder_of(copy->input); source && source != &backend) {
      const View between = allocate(copy->input.dtype(), copy->input.shape());
      submit(CopyOp{copy->input, between});
      return submit(CopyOp{between, copy->output});
    }
  }
  if (recording_) {
    recording_->ops.push_back(std::move(op));
    enter_current().pass(fault_);
  } else {
    enter(backend).run(std::move(op), fault_);
  }
  return conclude();
}

void QueueState::wait() {
  leave_inherited_lanes();
  if (current_ && current_->last()) current_->last()->finish_as_last();
  const std::exception_ptr error = fault_->error();
  if (error && !fault_->reported.exchange(true)) std::rethrow_exception(error);
}

void QueueState::wait_for(const Event& event) {
  if (recording_) fail_input("record: a sequence cannot hold wait_for; call it before replay");
  enter_current().wait_for(event.call(), fault_);
  conclude();
}

Sequence QueueState::record(const std::function<void()>& calls) {
  if (recording_) fail_input("record: this queue is already recording");
  auto recording = std::make_shared<Recording>();
  recording_ = recording.get();
  const auto stop = [](QueueState* queue) { queue->recording_ = nullptr; };
  const std::unique_ptr<QueueState, decltype(stop)> scope{this, stop};
  calls();
  return Sequence{std::move(recording)};
}

Event QueueState::replay(const std::shared_ptr<const Recording>& recording) {
  const auto& ops = recording->ops;
  Backend* const first = ops.empty() ? nullptr : &place(ops.front());
  const bool one_device =
      first && std::ranges::all_of(ops, [&](const Op& op) { return &place(op) == first; });
  if (one_device && !recording_) {
    enter(*first).replay(recording, fault_);
  } else {
    for (const Op& op : ops) submit(Op{op});
    enter_current().pass(fault_);
  }
  return conclude();
}

}  // namespace heddle::detail
