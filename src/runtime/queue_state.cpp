#include "runtime/queue_state.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/memory.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/registry.hpp"
#include "runtime/roaming.hpp"

namespace heddle::detail {

QueueState::QueueState(Policy policy, QueueOptions options)
    : policy_(std::move(policy)), options_(options) {
  // Named devices start now, so that one which cannot fails here.
  if (!policy_.listed.empty()) enter(pinned() ? *pinned() : cpu_backend());
}

QueueState::QueueState(Backend& backend, std::unique_ptr<Executor> executor, QueueOptions options)
    : policy_{placement::Mode::listed, {&backend}}, options_(options) {
  lanes_.push_back(std::make_unique<Lane>(backend, options_, std::move(executor)));
  share_stream();
}

void* QueueState::share_stream() {
  Lane& own = enter(*pinned());
  for (const auto& lane : lanes_) lane->keep_in_step();
  shared_stream_ = own.stream();
  return shared_stream_->share();
}

Backend* QueueState::required_device(const Op& op) const {
  if (const auto* launch = std::get_if<KernelOp>(&op)) return launch->backend;
  const auto views = views_of(op).all();
  Backend* holder = nullptr;
  for (const ConstView* view : views) {
    if (view && !holder) holder = holder_of(*view);
  }
  if (only_moves_data(op)) return holder;

  const auto* gemm = std::get_if<GemmOp>(&op);
  const std::string_view needed = gemm ? device_kind_for(gemm->engine) : "";
  const auto require_fit = [&](const Backend& backend) {
    const DeviceInfo& info = backend.info();
    if (!info.id.starts_with(needed)) {
      fail_input("gemm: the {} engine needs a {} device, but this call runs on {}",
                 name_of(gemm->engine), needed, info.id);
    }
    for (const ConstView* view : views) {
      if (const Backend* other = view ? holder_of(*view) : nullptr; other && other != &backend) {
        fail_input("{}: it runs on {}, but an array is on {}; copy that first", name_of(op),
                   info.id, other->info().id);
      }
    }
    if (!info.has_f64 && needs_f64(op)) {
      fail_device("{}: {} has no f64 arithmetic; use f32, or another device", name_of(op), info.id);
    }
  };
  const std::vector<Backend*>& listed = policy_.listed;
  if (!listed.empty() && !std::ranges::contains(listed, holder)) {
    for (const Backend* backend : listed) require_fit(*backend);
    return pinned();
  }
  Backend* const required =
      holder ? holder : (needed.empty() ? nullptr : &Device{needed}.backend());
  if (required) require_fit(*required);
  return required;
}

Backend& QueueState::place(const Op& op) const {
  Backend* const required = required_device(op);
  return required ? *required : cpu_backend();
}

void QueueState::set_failed_choice_aside() {
  if (!chosen_ || !fault_->reported || !current_ || &current_->backend() != chosen_) return;
  try {
    std::rethrow_exception(fault_->error());
  } catch (const std::exception& error) {
    if (std::string_view{error.what()}.starts_with(chosen_->info().id))
      Advisor::instance().set_aside(*std::exchange(chosen_, nullptr), error.what());
  }
}

void QueueState::settle_roaming_arrays(Op& op) {
  Backend* target = only_moves_data(op) ? nullptr : required_device(op);
  bool is_chosen = false;
  if (!only_moves_data(op) && !target) {
    // A list shares host data.
    target = policy_.listed.empty() ? &Advisor::instance().home_for(op, policy_) : &cpu_backend();
    is_chosen = target != &cpu_backend();
    chosen_ = is_chosen ? target : nullptr;
  }
  const Op given = op;
  try {
    settle_arrays(op, target,
                  {[&](const View& from, const View& to) { return submit(CopyOp{from, to}); },
                   [&](const Event& event) { wait_for(event); }});
  } catch (const DeviceError& error) {
    if (!is_chosen) throw;
    Advisor::instance().set_aside(*target, error.what());
    settle_roaming_arrays(op = given);
  }
}

void QueueState::leave_inherited_lanes() {
  if (!origin_.inherited()) return;
  std::exception_ptr error = fault_->error();
  if (!error && current_ && current_->last()) error = current_->last()->finish();
  const bool reported = std::exchange(fault_, std::make_shared<Fault>())->reported;
  if (error && !reported) fault_->raise(error);
  abandon(lanes_);
  current_ = nullptr;
  shared_stream_ = nullptr;
  origin_ = {};
}

Lane& QueueState::enter(Backend& backend) {
  leave_inherited_lanes();
  if (fault_->reported) fault_ = std::make_shared<Fault>();
  if (current_ && &current_->backend() == &backend) return *current_;
  auto lane = std::ranges::find(lanes_, &backend, [](const auto& l) { return &l->backend(); });
  if (lane == lanes_.end()) {
    const bool chooses = &backend == &cpu_backend() && !pinned();
    auto executor = chooses ? std::make_unique<Dispatcher>(policy_) : backend.make_executor();
    lane = lanes_.insert(lane, std::make_unique<Lane>(backend, options_, std::move(executor)));
    if (shared_stream_) (*lane)->keep_in_step();
  }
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
  if (shared_stream_) report_fault();
  return Event{current_->last()};
}

Event QueueState::submit(Op&& op) {
  set_failed_choice_aside();
  if (!recording_ && has_roaming(op)) settle_roaming_arrays(op);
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
    // The host's threads must not touch memory that the caller's commands may still be using.
    if (shared_stream_ && !origin_.inherited() && !is_resident(op))
      shared_stream_->borrow([&] { shared_stream_->finish(); });
    enter(backend).run(std::move(op), fault_);
  }
  return conclude();
}

void QueueState::report_fault() {
  const std::exception_ptr error = fault_->error();
  if (error && !fault_->reported.exchange(true)) std::rethrow_exception(error);
}

void QueueState::wait() {
  leave_inherited_lanes();
  if (current_ && current_->last()) current_->last()->finish_as_last();
  report_fault();
  // The caller may have put commands on it since the last call ended.
  if (shared_stream_ && !options_.blocking) shared_stream_->finish();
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
      first && std::ranges::all_of(ops, [&](const Op& op) {
        return &place(op) == first && !has_roaming(op) && (!shared_stream_ || is_resident(op));
      });
  if (one_device && !recording_) {
    enter(*first).replay(recording, fault_);
  } else {
    for (const Op& op : ops) submit(Op{op});
    enter_current().pass(fault_);
  }
  return conclude();
}

std::vector<Placement> QueueState::explain(const std::function<void()>& calls) {
  if (recording_) fail_input("explain: this queue is already recording or explaining");
  std::vector<Op> ops;
  explaining_ = true;
  const auto stop = [](QueueState* queue) { queue->explaining_ = false; };
  const std::unique_ptr<QueueState, decltype(stop)> scope{this, stop};
  (void)record([&] {
    calls();
    ops = std::move(recording_->ops);
  });
  std::vector<Placement> placements;
  for (const Op& op : ops) {
    if (only_moves_data(op) || std::holds_alternative<KernelOp>(op)) continue;
    Backend* const required = required_device(op);
    placements.push_back(Advisor::instance().explain(
        op, required ? Policy{placement::Mode::listed, {required}} : policy_));
  }
  return placements;
}

}  // namespace heddle::detail
