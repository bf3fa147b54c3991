// heddle bench
#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "../commands.hpp"
#include "../console.hpp"
#include "../outputs.hpp"
#include "core/clock.hpp"
#include "heddle/files.hpp"
#include "runtime/registry.hpp"
#include "timing.hpp"

namespace heddle::cli {
namespace bench {
namespace {

/// In seconds. A quick run starts no compilation after the first, and no case after the second.
constexpr double quick_compiling_ends = 18;
constexpr double quick_timing_ends = 26;

std::string line_of(const std::vector<std::string>& cells) {
  constexpr std::array widths{21, 10, 18, 9, 9, 11, 7, 7, 8, 8};
  std::string line;
  for (std::size_t i = 0; i < widths.size(); ++i)
    line += i < label_columns ? fmt::format("{:<{}} ", cells[i], widths[i] - 1)
                              : fmt::format("{:>{}}", cells[i], widths[i]);
  line += "  " + cells.back();
  return line.erase(line.find_last_not_of(' ') + 1);
}

/// With the suite's heading before its first row.
std::string lines_for(const Report& report, std::size_t index) {
  const Row& row = report.rows[index];
  const bool is_first = index == 0 || report.rows[index - 1].suite != row.suite;
  return (is_first ? fmt::format("\n{}\n{}\n", row.suite, line_of(table_heading())) : "") +
         line_of(table_cells(report, row)) + '\n';
}

void print_devices(const Report& report) {
  for (const auto& [id, name, roof] : report.devices)
    fmt::print("{:<10}{}: {}\n", id, name, to_string(roof));
}

void print_changes(const std::vector<Change>& changes) {
  double logarithms = 0;
  for (const Change& change : changes) {
    logarithms += std::log(change.ratio);
    if (change.is_slower) fmt::print("SLOWER: {}\n", to_string(change));
  }
  fmt::print("\nAgainst the baseline: {} slower of {}, at a mean of {:.2f} times its times\n",
             std::ranges::count(changes, true, &Change::is_slower),
             count_of(changes.size(), "result"),
             std::exp(logarithms / static_cast<double>(changes.size())));
}

class Session {
 public:
  Session(const BenchOptions& options, const std::optional<Report>& baseline)
      : options_(options), baseline_(baseline) {}

  Report run() {
    std::vector<Case> cases;
    for (const std::string_view suite : suite_names) {
      if (options_.suites.empty() || std::ranges::contains(options_.suites, suite))
        cases.append_range(cases_of(suite, options_.quick));
    }
    for (const Device& device : chosen_devices())
      report_.devices.push_back({device.id(), device.name(), measure_roof(device)});
    for (const MeasuredDevice& device : report_.devices) {
      if (card_.empty() && !Device{device.id}.info().shares_host_memory) card_ = device.id;
    }
    if (!options_.json) print_devices(report_);
    Progress progress{cases.size()};
    for (const Case& timed : cases) {
      Trial trial{timed, queues_, options_.quick ? 5e-3 : 20e-3, card_};
      for (const std::string& device : contenders_for(timed)) {
        report_.rows.push_back(measure(timed, trial, device));
        if (!options_.json) progress.print(lines_for(report_, report_.rows.size() - 1));
      }
      progress.advance("");
    }
    return report_;
  }

 private:
  [[nodiscard]] std::vector<Device> chosen_devices() const {
    std::vector<Device> chosen = devices_named(options_.devices);
    std::erase(chosen, Device{"reference"});
    if (chosen.empty()) fail_input("the reference is for checking results, and is not timed");
    return chosen;
  }

  [[nodiscard]] std::vector<std::string> contenders_for(const Case& timed) const {
    const bool is_link = is_transfer(timed.method);
    std::vector<std::string> ids;
    std::vector<std::string> distinct;
    std::vector<std::string> cards;
    for (const MeasuredDevice& device : report_.devices) {
      if (!is_link || device.id != "cpu") ids.push_back(device.id);
      const DeviceInfo& info = Device{device.id}.info();
      if (info.kind == "cpu" || info.hardware.empty() ||
          !std::ranges::contains(cards, info.hardware))
        distinct.push_back(device.id);
      cards.push_back(info.hardware);
    }
    if (timed.plain) ids.insert(ids.end(), technology_names.begin(), technology_names.end());
    if (timed.method == Method::shared_locked && card_.empty()) return {};
    if (timed.method != Method::shared && timed.method != Method::shared_locked) return ids;
    if (distinct.size() > 1) ids.push_back(fmt::format("{}", fmt::join(distinct, ",")));
    if (options_.devices == "all") ids.insert(ids.end(), {"all", "auto"});
    return ids;
  }

  /// Why it is not to be timed, if so.
  std::string excuse(const Row& row, Trial& trial) {
    const auto smaller =
        std::find_if(report_.rows.rbegin(), report_.rows.rend(), [&](const Row& earlier) {
          return earlier.suite == row.suite && earlier.name == row.name &&
                 earlier.device == row.device && earlier.is_timed();
        });
    if (smaller != report_.rows.rend() && row.bytes > 0) {
      const double growth = row.flops > 0 ? row.flops / smaller->flops : row.bytes / smaller->bytes;
      // What a short call takes is mostly overhead, which does not grow.
      const double expected = (smaller->seconds() - 1e-3) * growth;
      if (expected > (options_.quick ? 0.2 : 1))
        return fmt::format("a call would take about {}", format_seconds(expected));
    }
    if (!options_.quick) return "";
    const double elapsed = seconds_since(start_);
    if (elapsed > quick_timing_ends) return "a quick run has no time left";
    const double compiling = trial.compile_seconds(row.device);
    const bool is_late = compiling > 0.2 && elapsed + 4 * compiling > quick_compiling_ends;
    return is_late ? "no time left to compile it; the next run will get further" : "";
  }

  Row measure(const Case& timed, Trial& trial, const std::string& device) {
    Row row = timed.row;
    row.device = device;
    row.note = excuse(row, trial);
    if (!row.note.empty()) return row;
    row = trial.run(device);
    // A busy moment of the machine is no regression, so one must show again, over longer times.
    for (int again = 1; baseline_ && again <= 3 && row.status == "verified"; ++again) {
      const auto change = compare(row, *baseline_, options_.tolerance);
      if (!change || !change->is_slower ||
          (options_.quick && seconds_since(start_) > quick_timing_ends))
        break;
      trial.sample_for(again * 20e-3);
      const Row next = trial.run(device);
      const auto next_change = compare(next, *baseline_, options_.tolerance);
      if (next.status == "wrong" || (next_change && next_change->ratio < change->ratio)) row = next;
    }
    return row;
  }

  const BenchOptions& options_;
  const std::optional<Report>& baseline_;
  Clock::time_point start_ = Clock::now();
  Queues queues_;
  /// The first device with memory of its own, if any.
  std::string card_;
  Report report_{std::string{version()},
                 fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))),
                 options_.quick,
                 {},
                 {}};
};

}  // namespace
}  // namespace bench

Status run(const BenchOptions& options) {
  using namespace bench;
  for (const std::string& suite : options.suites) {
    if (!std::ranges::contains(suite_names, suite))
      fail_input("unknown suite '{}': use {}", suite, fmt::join(suite_names, ", "));
  }
  if (options.html) {
    require_place_for(*options.html);
    Claims claims;
    for (const auto& report : {options.baseline, options.stored}) {
      if (report) claims.add(*report, "a report");
    }
    claims.add_output(*options.html, "the page");
  }
  const auto baseline =
      options.baseline ? std::optional{read_report(*options.baseline)} : std::nullopt;
  Report report = options.stored ? read_report(*options.stored) : Session{options, baseline}.run();
  if (options.stored && !options.suites.empty())
    std::erase_if(report.rows, [&](const Row& row) {
      return !std::ranges::contains(options.suites, row.suite);
    });
  if (baseline) {
    report.changes.emplace();
    for (const Row& row : report.rows) {
      if (auto change = compare(row, *baseline, options.tolerance))
        report.changes->push_back(*std::move(change));
    }
  }
  if (options.html) write_text(*options.html, to_html(report));
  if (options.json) {
    fmt::print("{}", to_json(report));
  } else {
    if (options.stored) print_devices(report);
    for (std::size_t i = 0; options.stored && i < report.rows.size(); ++i)
      fmt::print("{}", lines_for(report, i));
    if (baseline && !report.changes->empty()) print_changes(*report.changes);
  }
  if (baseline && report.changes->empty())
    fail_input("{}: has none of these results to compare", options.baseline->string());
  const bool is_slower =
      baseline && std::ranges::contains(*report.changes, true, &Change::is_slower);
  return is_slower || std::ranges::contains(report.rows, "wrong", &Row::status)
             ? Status::results_differ
             : Status::done;
}

}  // namespace heddle::cli
