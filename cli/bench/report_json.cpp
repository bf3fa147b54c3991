// Reports are kept for years: a change to what a key means needs a new version and a migration
// here.
#include <nlohmann/json.hpp>

#include "../status.hpp"
#include "io/text_cells.hpp"
#include "report.hpp"

namespace heddle::cli::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "heddle-bench";
constexpr int format_version = 1;

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json identity_of(const Row& row) {
  return {{"suite", row.suite}, {"case", row.name}, {"size", row.size}, {"device", row.device}};
}

Json json_of(const Report& report, const Row& row) {
  const auto rate = [&](double amount) {
    return amount > 0 && row.is_timed() ? Json(amount / row.seconds()) : Json();
  };
  Json value = identity_of(row);
  value.update(
      {{"status", row.status},
       {"note", row.note},
       {"bytes", row.bytes},
       {"flops", row.flops},
       {"pixels", row.pixels},
       {"queue_seconds", or_null(row.queue_seconds)},
       {"kernel_seconds", or_null(row.kernel_seconds)},
       {"round_trip_seconds", or_null(row.round_trip_seconds)},
       {"spread", row.spread},
       {"gb_per_second", rate(row.bytes / 1e9)},
       {"gflop_per_second", rate(row.flops / 1e9)},
       {"mpixel_per_second", rate(row.pixels / 1e6)},
       {"frames_per_second",
        row.pixels > 0 && row.round_trip_seconds ? Json(1 / *row.round_trip_seconds) : Json()},
       {"share_of_roof", or_null(report.share_of_roof(row))}});
  return value;
}

Row row_from(const Json& value) {
  const auto time = [&](const char* key) -> std::optional<double> {
    if (value.at(key).is_null()) return std::nullopt;
    if (value.at(key).get<double>() <= 0) fail_input("a {} is not above 0", key);
    return value.at(key).get<double>();
  };
  return {value.at("suite"),     value.at("case"),       value.at("size"),
          value.at("device"),    value.at("status"),     value.at("note"),
          value.at("bytes"),     value.at("flops"),      value.at("pixels"),
          time("queue_seconds"), time("kernel_seconds"), time("round_trip_seconds"),
          value.at("spread")};
}

Report report_from(const Json& value) {
  if (!value.is_object() || value.value("format", "") != format_name)
    fail_input("it is not a report of heddle bench");
  if (value.at("version") != format_version)
    fail_input("its format has the version {}, and this Heddle knows only {}",
               value.at("version").dump(), format_version);
  Report report{value.at("heddle"), value.at("date"), value.at("quick"), {}, {}};
  for (const Json& device : value.at("devices"))
    report.devices.push_back(
        {device.at("id"),
         device.at("name"),
         {device.at("roof_bytes_per_second"), device.at("roof_flops_per_second")}});
  for (const Json& row : value.at("results")) report.rows.push_back(row_from(row));
  if (!value.contains("changes")) return report;
  report.changes.emplace();
  for (const Json& change : value.at("changes")) {
    report.changes->push_back(
        {{change.at("suite"), change.at("case"), change.at("size"), change.at("device")},
         change.at("ratio"),
         change.at("slower")});
  }
  return report;
}

}  // namespace

std::string to_json(const Report& report) {
  Json value{{"format", format_name},   {"version", format_version}, {"heddle", report.heddle},
             {"date", report.date},     {"quick", report.quick},     {"devices", Json::array()},
             {"results", Json::array()}};
  for (const auto& [id, name, roof] : report.devices) {
    value["devices"].push_back({{"id", id},
                                {"name", name},
                                {"roof_bytes_per_second", roof.bytes_per_second},
                                {"roof_flops_per_second", roof.flops_per_second}});
  }
  for (const Row& row : report.rows) value["results"].push_back(json_of(report, row));
  if (report.changes) value["changes"] = Json::array();
  for (const Change& change : report.changes.value_or(std::vector<Change>{})) {
    Json entry = identity_of(change.row);
    entry.update({{"ratio", change.ratio}, {"slower", change.is_slower}});
    value["changes"].push_back(entry);
  }
  return value.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Report read_report(const std::filesystem::path& file) try {
  const View bytes = io::read_bytes(file);
  std::string recoded;
  return report_from(Json::parse(io::decode_text(
      {reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(bytes.bytes())},
      recoded)));
} catch (const Json::exception& error) {
  fail_input("{}: it is not a whole report of heddle bench: {}", file.string(), error.what());
} catch (const InputError& error) {
  fail_input("{}: {}", file.string(), error.what());
}

}  // namespace heddle::cli::bench
