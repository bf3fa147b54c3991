// The timed pieces of one call.
#pragma once

#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "core/driver.hpp"
#include "heddle/event.hpp"

namespace heddle {

struct Trace {
  std::vector<Span> on_host;
  std::vector<std::pair<Phase, std::unique_ptr<driver::Interval>>> on_device;
};

/// Does `work`, and notes how long it took unless `trace` is null.
template <class Work>
void time_on_host(Trace* trace, Phase phase, const Work& work) {
  if (!trace) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  trace->on_host.push_back({phase, start, taken.count()});
}

/// Likewise for the commands that `commands` puts on `stream`.
template <class Commands>
void time_on_device(Trace* trace, Phase phase, driver::Stream& stream, const Commands& commands) {
  if (!trace) return commands();
  trace->on_device.emplace_back(phase, stream.time(std::cref(commands)));
}

}  // namespace heddle
