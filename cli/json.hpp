// Every JSON text that the program writes, but for benchmark reports. They are in one place because
// the library compiles slowly.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle {
class Device;
struct Calibration;
}  // namespace heddle

namespace heddle::cli {

struct Advice;
struct DemoReport;
struct Difference;
struct FilterReport;
struct Finding;
struct Outcome;
struct TraceSpan;

std::string to_json(const std::vector<Device>& devices);
std::string to_json(const FilterReport& report);
std::string to_json(const Outcome& outcome, const std::optional<std::string>& number);
std::string to_json(const DemoReport& report);
std::string to_json(const Difference& difference, bool passed);
std::string to_json(const Calibration& calibration);
std::string to_json(const std::vector<Advice>& advice);
std::string to_json(const std::vector<Finding>& findings);
/// In Chrome's trace format.
std::string to_json(const std::vector<TraceSpan>& spans);

}  // namespace heddle::cli
