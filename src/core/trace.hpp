// The timed pieces of one call.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/clock.hpp"
#include "core/driver.hpp"
#include "heddle/event.hpp"

namespace heddle {

struct Trace {
  /// Empty for the device of the call's own lane.
  std::string_view device;
  std::vector<Span> on_host;
  std::vector<std::pair<Phase, std::unique_ptr<driver::Interval>>> on_device;
  /// Of the devices that a dispatcher has handed work to.
  std::vector<Trace> parts;
};

/// Does `work`, and notes how long it took unless `trace` is null.
template <class Work>
void time_on_host(Trace* trace, Phase phase, const Work& work) {
  if (!trace) return work();
  const auto start = Clock::now();
  work();
  trace->on_host.push_back({phase, start, seconds_since(start)});
}

/// Likewise for the commands that `commands` puts on `stream`.
template <class Commands>
void time_on_device(Trace* trace, Phase phase, driver::Stream& stream, const Commands& commands) {
  if (!trace) return commands();
  trace->on_device.emplace_back(phase, stream.time(std::cref(commands)));
}

}  // namespace heddle
