#include "runtime/lane.hpp"

#include <algorithm>

#include "runtime/exit.hpp"

namespace heddle {

Lane::Lane(detail::Backend& backend, QueueOptions options, std::unique_ptr<Executor> executor)
    : options_(options),
      executor_(std::move(executor)),
      track_(std::make_shared<Track>(backend, executor_->stream())) {
  track_->chooses = executor_->chooses();
  if (!options.blocking) finish_before_exit(track_);
}

Lane::~Lane() {
  if (last_) last_->finish_as_last();
  track_->jobs.close();
}

void Lane::keep_in_step() {
  track_->jobs.run_all();
  is_in_step_ = true;
}

template <class Work>
void Lane::submit(const FaultPointer& fault, bool quick, Work work) {
  if (last_.use_count() > 1 && !last_marks_itself_) last_->mark();
  auto call = std::make_shared<detail::Call>(track_, fault, options_.timed);
  const bool at_once = options_.blocking || is_in_step_ || (quick && track_->jobs.idle());
  if (is_in_step_ && stream()) {
    call->attempt([&](Trace* trace) { stream()->borrow([&] { work(trace); }); });
  } else if (at_once) {
    call->attempt(work);
    if (track_->chooses) call->set_workers(executor_->take_workers());
  } else {
    call->set_ticket(track_->jobs.push([this, call, work = std::move(work)] {
      call->attempt(work);
      if (track_->chooses) call->set_workers(executor_->take_workers());
      if (call.use_count() > 1) call->mark();
    }));
  }
  last_ = std::move(call);
  last_marks_itself_ = !at_once;
}

void Lane::run(Op&& op, const FaultPointer& fault) {
  if (options_.blocking || is_in_step_ || (track_->jobs.idle() && executor_->is_quick(op))) {
    return submit(fault, true, [&](Trace* trace) { executor_->run(op, trace); });
  }
  submit(fault, false, [this, op = std::move(op)](Trace* trace) { executor_->run(op, trace); });
}

Lane::Prepared* Lane::find_prepared(const std::shared_ptr<const detail::Recording>& recording) {
  const auto found = std::ranges::find(
      prepared_, recording, [](const Prepared& entry) { return entry.recording.lock(); });
  return found == prepared_.end() ? nullptr : &*found;
}

void Lane::replay(const std::shared_ptr<const detail::Recording>& recording,
                  const FaultPointer& fault) {
  const Prepared* known = track_->jobs.idle() ? find_prepared(recording) : nullptr;
  submit(fault, known && known->replay, [this, recording](Trace* trace) {
    const Prepared* prepared = find_prepared(recording);
    if (!prepared) {
      std::erase_if(prepared_, [](const Prepared& entry) { return entry.recording.expired(); });
      prepared = &prepared_.emplace_back(Prepared{recording, executor_->prepare(recording->ops)});
    }
    if (prepared->replay) return prepared->replay->start(trace);
    for (const Op& op : recording->ops) executor_->run(op, trace);
  });
}

void Lane::wait_for(const CallPointer& other, const FaultPointer& fault) {
  // The device can wait by itself for a call that it has already been given.
  const auto marker = &other->track().backend == &backend() ? other->marker_if_started() : nullptr;
  submit(fault, marker || other->done(), [this, other, marker](Trace* /*trace*/) {
    if (marker) return track_->stream->wait_for(*marker);
    if (const std::exception_ptr error = other->finish()) std::rethrow_exception(error);
  });
}

void Lane::pass(const FaultPointer& fault) {
  submit(fault, true, [](Trace* /*trace*/) {});
}

}  // namespace heddle
