#include "json.hpp"

#include <nlohmann/json.hpp>

#include <map>

#include "demo.hpp"
#include "difference.hpp"
#include "doctor.hpp"
#include "filter.hpp"
#include "machine.hpp"
#include "trace.hpp"

namespace heddle::cli {
namespace {

using Json = nlohmann::ordered_json;

// File and device names need not be UTF-8.
std::string text_of(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_of(Exact value) {
  return std::visit([](auto number) { return Json(number); }, narrowed(value));
}

Json json_of(const Placement& placement) {
  Json value{{"op", placement.op},
             {"chosen", placement.chosen},
             {"reason", placement.reason},
             {"calibrated", placement.calibrated},
             {"predictions", Json::array()}};
  for (const Prediction& p : placement.predictions) {
    value["predictions"].push_back({{"device", p.device},
                                    {"start", p.start},
                                    {"compile", p.compile},
                                    {"move", p.move},
                                    {"transfer", p.transfer},
                                    {"kernel", p.kernel},
                                    {"total", p.total()},
                                    {"credit", p.credit},
                                    {"share", p.share},
                                    {"excluded", p.excluded.empty() ? Json() : Json(p.excluded)}});
  }
  return value;
}

Json json_of(const Outcome& outcome) {
  Json value{{"devices", outcome.devices},
             {"seconds", outcome.seconds},
             {"compile_seconds", outcome.compile_seconds},
             {"verified", outcome.verified ? Json(*outcome.verified) : Json()}};
  for (const Placement& placement : outcome.placements)
    value["explain"].push_back(json_of(placement));
  return value;
}

Json json_of(const FileReport& file) {
  const bool is_written = file.status == Status::done;
  Json value{{"input", file.job.input.string()},
             {"output", is_written ? Json(file.job.output.string()) : Json()},
             {"error", is_written ? Json() : Json(file.problem)}};
  value.update(json_of(file.outcome));
  return value;
}

Json json_of(const DeviceInfo& device) {
  return {{"id", device.id},
          {"name", device.name},
          {"kind", device.kind},
          {"version", device.version},
          {"driver_version", device.driver_version},
          {"hardware", device.hardware},
          {"memory_bytes", device.memory_bytes},
          {"local_memory_bytes", device.local_memory_bytes},
          {"units", device.units},
          {"max_group_size", device.max_group_size},
          {"has_f64", device.has_f64},
          {"shares_host_memory", device.shares_host_memory},
          {"same_bits", device.same_bits}};
}

Json json_of(const Sample& sample) {
  return {{"page", sample.page + 1},
          {"index", sample.index},
          {"a", json_of(sample.a)},
          {"b", json_of(sample.b)}};
}

}  // namespace

std::string to_json(const std::vector<Device>& devices) {
  Json list = Json::array();
  for (const Device& device : devices) list.push_back(json_of(device.info()));
  return text_of(list);
}

std::string to_json(const FilterReport& report) {
  Json value = json_of(report.total);
  for (const FileReport& file : report.files) value["files"].push_back(json_of(file));
  value["skipped"] = Json::array();
  for (const auto& path : report.skipped) value["skipped"].push_back(path.string());
  return text_of(value);
}

std::string to_json(const Outcome& outcome, const std::optional<std::string>& number) {
  Json report = json_of(outcome);
  // JSON has no number for NaN and infinity.
  if (number) report["value"] = Json::accept(*number) ? Json::parse(*number) : Json(*number);
  return text_of(report);
}

std::string to_json(const DemoReport& report) {
  Json value = json_of(report.total);
  for (const DemoRun& run : report.runs) {
    Json entry{{"id", run.device.id()}, {"name", run.device.name()}};
    entry.update(json_of(run.file));
    value["runs"].push_back(entry);
  }
  return text_of(value);
}

std::string to_json(const Difference& difference, bool passed) {
  const auto& largest = difference.largest;
  return text_of({{"passed", passed},
                  {"samples", difference.samples},
                  {"differing", difference.differing},
                  {"fraction", share_of_differing(difference)},
                  {"largest_difference", json_of(largest ? largest->distance : 0)},
                  {"largest_at", largest ? json_of(*largest) : Json()}});
}

std::string to_json(const Calibration& calibration) {
  Json value{{"file", calibration.file->string()}};
  for (const placement::DeviceProfile& device : calibration.profile.devices) {
    const auto problem = calibration.problems.find(device.info.id);
    Json entry{{"id", device.info.id},
               {"name", device.info.name},
               {"error", problem == calibration.problems.end() ? Json() : Json(problem->second)}};
    for (const Figure& figure : figures_of(device))
      entry["figures"][std::string{figure.key}] = {
          {"value", figure.value}, {"unit", figure.unit}, {"measured", figure.measured}};
    value["devices"].push_back(entry);
  }
  return text_of(value);
}

std::string to_json(const std::vector<Advice>& advice) {
  const auto size = [](const placement::Crossover& crossover) {
    return crossover.size ? Json(*crossover.size) : Json("never");
  };
  Json list = Json::array();
  for (const Advice& one : advice) {
    list.push_back({{"op", one.probe.name},
                    {"device", one.device},
                    {"unit", one.probe.square ? "side" : "elements"},
                    {"host_data", size(one.sizes.host_data)},
                    {"resident_data", size(one.sizes.resident_data)},
                    {"measured", one.measured},
                    {"advice", one.sentence}});
  }
  return text_of(list);
}

std::string to_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const auto& [subject, status, detail, advice] : findings)
    list.push_back({{"subject", subject},
                    {"status", status},
                    {"detail", detail},
                    {"advice", advice.empty() ? Json() : Json(advice)}});
  return text_of(list);
}

std::string to_json(const std::vector<TraceSpan>& spans) {
  std::map<std::string, std::size_t> tracks;
  Json events = Json::array();
  for (const TraceSpan& span : spans) {
    const auto [track, is_new] = tracks.emplace(span.track, tracks.size() + 1);
    if (is_new) {
      events.push_back({{"name", "thread_name"},
                        {"ph", "M"},
                        {"pid", 1},
                        {"tid", track->second},
                        {"args", {{"name", span.track}}}});
    }
    events.push_back({{"name", span.name},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", track->second},
                      {"ts", span.start_seconds * 1e6},
                      {"dur", span.seconds * 1e6},
                      {"args", {{"file", span.file}}}});
  }
  return text_of({{"displayTimeUnit", "ms"}, {"traceEvents", events}}, -1);
}

}  // namespace heddle::cli
