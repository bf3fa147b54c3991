// heddle breakeven
#include <fmt/ranges.h>

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "machine.hpp"

namespace heddle::cli {
namespace {

using placement::Crossover;
using placement::Probe;

const Probe& probe_named(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> aliases[] = {
      {"vector", "add"}, {"sub", "add"}, {"mul", "add"},  {"axpy", "add"},    {"sum", "dot"},
      {"min", "dot"},    {"max", "dot"}, {"norm", "dot"}, {"sobel", "filter"}};
  std::vector<std::string_view> known;
  for (const Probe& probe : placement::probes()) {
    if (probe.name == name || std::ranges::contains(aliases, std::pair{name, probe.name}))
      return probe;
    known.push_back(probe.name);
  }
  fail_input("unknown op '{}': use {}", name, fmt::join(known, ", "));
}

std::string size_of(const Probe& probe, const Crossover& crossover) {
  if (!crossover.size) return "never";
  return fmt::format(fmt::runtime(probe.square ? "{0} x {0}" : "{0} elements"), *crossover.size);
}

std::string sentence_for(const Probe& probe, const std::string& device,
                         const placement::Breakeven& sizes) {
  const auto& [host, resident] = sizes;
  if (host.size) {
    return fmt::format(
        "Use {} from {} on: it is {:.1f}x as fast on large host data, and {:.1f}x on its own.",
        device, size_of(probe, host), host.speedup, resident.speedup);
  }
  if (!resident.size)
    return fmt::format("Stay on the CPU: it is {:.1f}x as fast as {} even without transfers.",
                       1 / resident.speedup, device);
  return fmt::format(
      "Stay on the CPU for host data. If the data can stay on {}, that pays from {} on, and "
      "{:.1f}x at length.",
      device, size_of(probe, resident), resident.speedup);
}

placement::Profile calibrated_profile() {
  const auto stored = placement::load_profile(Device{"cpu"}.info());
  if (stored && stored->calibrated) return *stored;
  complain("measuring the machine first, which takes up to 15 s");
  return run_calibration().profile;
}

}  // namespace

Status run(const BreakevenOptions& options) {
  std::vector<const Probe*> probes;
  for (const std::string& name : options.ops) probes.push_back(&probe_named(name));
  for (const Probe& probe : placement::probes()) {
    if (options.ops.empty()) probes.push_back(&probe);
  }
  const placement::Profile profile = calibrated_profile();
  std::vector<Advice> all;
  for (const Probe* probe : probes) {
    for (const placement::DeviceProfile& device : std::span{profile.devices}.subspan(1)) {
      const bool is_able = device.info.has_f64 || probe->task != placement::Task::gemm_f64;
      const auto sizes =
          is_able ? breakeven(*probe, profile.devices[0], device) : placement::Breakeven{};
      all.push_back({*probe, device.info.id, sizes, device[probe->task].measured || !is_able,
                     is_able ? sentence_for(*probe, device.info.id, sizes)
                             : "Stay on the CPU: the device has no f64."});
    }
  }
  if (options.json) {
    fmt::print("{}", to_json(all));
    return Status::done;
  }
  if (all.empty()) fmt::print("There is no device but the CPU; 'heddle doctor' says why.\n");
  for (const Advice& advice : all) {
    if (advice.device == all.front().device)
      fmt::print("{}: {}\n", advice.probe.name, advice.probe.description);
    fmt::print("  {:<10}host data: {:<19} data already there: {}{}\n  {:<10}{}\n", advice.device,
               size_of(advice.probe, advice.sizes.host_data),
               size_of(advice.probe, advice.sizes.resident_data),
               advice.measured ? "" : " (estimated)", "", advice.sentence);
  }
  return Status::done;
}

}  // namespace heddle::cli
