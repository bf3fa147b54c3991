// Every JSON text that the program writes. Only json.cpp includes the library, which compiles
// slowly.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle {
class Device;
}

namespace heddle::cli {

struct DemoReport;
struct Difference;
struct FilterReport;
struct Outcome;
struct TraceSpan;

std::string to_json(const std::vector<Device>& devices);
std::string to_json(const FilterReport& report);
std::string to_json(const Outcome& outcome, const std::optional<std::string>& number);
std::string to_json(const DemoReport& report);
std::string to_json(const Difference& difference, bool passed);
/// In Chrome's trace format.
std::string to_json(const std::vector<TraceSpan>& spans);

}  // namespace heddle::cli
