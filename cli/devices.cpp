// heddle devices
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "heddle/device.hpp"
#include "json.hpp"

namespace heddle::cli {
namespace {

void print_facts(std::vector<std::string> facts) {
  std::erase(facts, "");
  if (!facts.empty()) fmt::print("  {:<11}{}\n", "", fmt::join(facts, ", "));
}

std::string when(bool applies, std::string fact) { return applies ? std::move(fact) : ""; }

void print_device(const DeviceInfo& device) {
  fmt::print("  {:<11}{}\n", device.id, device.name);
  print_facts({device.kind, device.version,
               when(!device.driver_version.empty(), "driver " + device.driver_version)});
  print_facts({
      when(device.units > 0, count_of(device.units, "unit")),
      when(device.memory_bytes > 0, format_bytes(device.memory_bytes) + " of memory"),
      when(device.local_memory_bytes > 0, format_bytes(device.local_memory_bytes) + " local"),
      when(device.max_group_size > 0, fmt::format("groups of {}", device.max_group_size)),
  });
  print_facts({when(device.has_f64, "f64"), when(device.shares_host_memory, "shares host memory"),
               device.same_bits ? "same bits as the CPU" : "may round unlike the CPU"});
}

}  // namespace

Status run(const DevicesOptions& options) {
  if (options.json) {
    fmt::print("{}", to_json(devices()));
    return Status::done;
  }
  for (const Platform& platform : platforms()) {
    fmt::print("{}{}{}\n", platform.api, when(!platform.name.empty(), ": " + platform.name),
               when(!platform.version.empty(), " (" + platform.version + ")"));
    if (platform.devices.empty()) fmt::print("  no device: {}\n", platform.problem);
    for (const Device& device : platform.devices) print_device(device.info());
  }
  return Status::done;
}

}  // namespace heddle::cli
