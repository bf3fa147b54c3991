#include "runtime/call.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.hpp"

namespace heddle {

void Fault::raise(std::exception_ptr error) {
  std::call_once(first_, [&] {
    error_ = std::move(error);
    raised_ = true;
  });
}

namespace detail {

Call::~Call() {
  if ((!track_->stream && workers_.empty()) || !track_->origin.inherited()) return;
  abandon(marker_);
  abandon(trace_);
  abandon(track_);
}

std::exception_ptr Call::device_error(std::string_view cause) const noexcept try {
  fail_device("{}: {}", track_->backend.info().id, cause);
} catch (...) {
  return std::current_exception();
}

std::exception_ptr Call::outcome_at_fork() const noexcept {
  if (ended_ || (!track_->stream && track_->jobs.has_run(ticket_))) return error_;
  return device_error("a call had not ended when this process was forked; wait before the fork");
}

void Call::fail(std::exception_ptr error) noexcept {
  const std::scoped_lock lock{mutex_};
  fault_->raise(error);
  if (!error_) error_ = std::move(error);
}

std::exception_ptr Call::error() noexcept {
  const std::scoped_lock lock{mutex_};
  return error_;
}

std::shared_ptr<driver::Marker> Call::marker() noexcept {
  const std::scoped_lock lock{mutex_};
  if (track_->stream && !marker_ && !ended_) guard([&] { marker_ = track_->stream->mark(); });
  return marker_;
}

std::vector<Device> Call::workers() {
  if (track_->chooses) finish();
  return workers_.empty() ? std::vector{Device{track_->backend}} : workers_;
}

void Call::mark() noexcept { marker(); }

std::exception_ptr Call::finish() noexcept {
  if (track_->origin.inherited()) return outcome_at_fork();
  track_->jobs.run_through(ticket_);
  if (const auto end = marker(); end && !ended_) guard([&] { end->wait(); });
  ended_ = true;
  return error();
}

std::exception_ptr Call::finish_as_last() noexcept {
  track_->jobs.run_through(ticket_);
  if (track_->stream && !ended_) guard([&] { track_->stream->finish(); });
  ended_ = true;
  return error();
}

bool Call::done() noexcept {
  if (track_->origin.inherited()) return true;
  if (!track_->jobs.has_run(ticket_)) return false;
  bool reached = true;
  if (const auto end = marker(); end && !ended_) guard([&] { reached = end->reached(); });
  return reached;
}

std::shared_ptr<driver::Marker> Call::marker_if_started() noexcept {
  if (track_->origin.inherited() || !track_->jobs.has_run(ticket_)) return nullptr;
  auto end = marker();
  return error() ? nullptr : end;
}

}  // namespace detail

std::string_view name_of(Phase phase) noexcept {
  constexpr std::array names{"compile", "upload", "kernel", "download"};
  return names[std::to_underlying(phase)];
}

void Event::wait() const {
  if (const std::exception_ptr error = call_->finish()) {
    call_->fault().reported = true;
    std::rethrow_exception(error);
  }
}

bool Event::done() const { return call_->done(); }

std::vector<Device> Event::devices() const { return call_->workers(); }

std::vector<Span> Event::spans() const {
  const auto& trace = call_->trace();
  if (!trace) fail_input("event: times need a queue that was made with {{.timed = true}}");
  wait();
  std::vector<Span> spans;
  const auto add = [&](const Trace& part, std::string_view id) {
    if (!part.on_device.empty() && call_->track().origin.inherited())
      fail_device("{}: its times cannot be read in a forked child", id);
    for (const Span& span : part.on_host)
      spans.push_back({span.phase, span.start, span.seconds, id});
    for (const auto& [phase, interval] : part.on_device) {
      const auto [start, seconds] = interval->times();
      spans.push_back({phase, start, seconds, id});
    }
  };
  add(*trace, call_->track().backend.info().id);
  for (const Trace& part : trace->parts) add(part, part.device);
  std::ranges::stable_sort(spans, {}, &Span::start);
  return spans;
}

double Event::seconds() const {
  std::vector<Span> pieces = spans();
  std::erase_if(pieces, [](const Span& span) { return span.phase == Phase::compile; });
  double total = 0;
  for (const Span& span : pieces) {
    const std::chrono::duration<double> delay = span.start - pieces.front().start;
    total = std::max(total, delay.count() + span.seconds);
  }
  return total;
}

}  // namespace heddle
