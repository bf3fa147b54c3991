#include "runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "console.hpp"

namespace heddle::cli {
namespace {

Queue open_queue(const std::optional<std::string>& device) {
  constexpr QueueOptions options{.timed = true, .blocking = true};
  return device ? Queue{*device, options} : Queue{options};
}

}  // namespace

Outcome& Outcome::operator+=(const Outcome& other) {
  devices.insert(other.devices.begin(), other.devices.end());
  seconds += other.seconds;
  compile_seconds += other.compile_seconds;
  placements.append_range(other.placements);
  if (other.verified) verified = verified.value_or(true) && *other.verified;
  return *this;
}

std::string to_string(const Outcome& outcome) {
  std::string text =
      fmt::format("{}, {}", fmt::join(outcome.devices, ", "), format_seconds(outcome.seconds));
  if (outcome.compile_seconds > 0) {
    text += fmt::format(" (compiling took {})", format_seconds(outcome.compile_seconds));
  }
  if (outcome.verified) text += *outcome.verified ? ", verified" : ", WRONG";
  return text;
}

void print_placements(const Outcome& outcome) {
  const Placement* last = nullptr;
  for (const Placement& placement : outcome.placements) {
    if (!last || last->op != placement.op || last->chosen != placement.chosen)
      fmt::print("{}\n", to_string(placement));
    last = &placement;
  }
}

Runner::Runner(const ComputeOptions& options, Trace& trace)
    : queue_(open_queue(options.device)),
      repeats_(options.repeat),
      verifies_(options.verify),
      explains_(options.explain),
      trace_(&trace) {}

Outcome Runner::run(const std::filesystem::path& file, const std::function<Event(Queue&)>& call,
                    const std::function<void()>& prepare) {
  Outcome outcome;
  if (explains_) outcome.placements = queue_.explain([&] { call(queue_); });
  std::vector<double> times(repeats_);
  for (double& seconds : times) {
    if (prepare) prepare();
    const auto start = Clock::now();
    const Event event = call(queue_);
    seconds = seconds_since(start);
    for (const Device& device : event.devices()) outcome.devices.insert(device.id());
    for (const Span& span : event.spans()) {
      if (span.phase == Phase::compile) outcome.compile_seconds += span.seconds;
      const std::string_view phase = name_of(span.phase);
      trace_->add(phase, fmt::format("{} {}", span.device, phase), file, span.start, span.seconds);
    }
  }
  outcome.seconds = median(std::move(times));
  return outcome;
}

std::optional<std::string> Runner::check(const std::filesystem::path& file, Outcome& outcome,
                                         const std::function<Verification()>& verification) {
  if (!verifies_) return std::nullopt;
  const auto start = Clock::now();
  const Verification result = verification();
  trace_->add_step("verify", file, start);
  outcome.verified = result.passed();
  if (result.passed()) return std::nullopt;
  return fmt::format("on {}, {}", fmt::join(outcome.devices, ", "), to_string(result));
}

}  // namespace heddle::cli
