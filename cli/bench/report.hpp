// What `heddle bench` has measured. docs/benchmarks.md defines its JSON form.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heddle::cli::bench {

/// What a device can do at best. 0 if it could not be measured.
struct Roof {
  double bytes_per_second = 0;
  double flops_per_second = 0;
};

struct MeasuredDevice {
  std::string id;
  std::string name;
  Roof roof;
};

/// One case at one size on one device. Times are medians, for one call.
struct Row {
  std::string suite;
  std::string name;
  std::int64_t size = 0;
  /// An id, a list of them, "auto", "all", or a plain C++ technology.
  std::string device = {};
  /// "verified", "wrong" or "skipped".
  std::string status = "skipped";
  std::string note = {};
  /// Of the least that the op needs.
  double bytes = 0;
  double flops = 0;
  double pixels = 0;
  std::optional<double> queue_seconds = {};
  std::optional<double> kernel_seconds = {};
  std::optional<double> round_trip_seconds = {};
  /// The middle half of the samples over their median, for the time that varied most.
  double spread = 0;

  [[nodiscard]] bool is_timed() const noexcept { return kernel_seconds || round_trip_seconds; }
  /// The time that the rates are of.
  [[nodiscard]] double seconds() const {
    return kernel_seconds ? *kernel_seconds : *round_trip_seconds;
  }
  [[nodiscard]] bool is_same_case(const Row& other) const {
    return suite == other.suite && name == other.name && size == other.size &&
           device == other.device;
  }
};

/// A row beside the same one of an earlier report.
struct Change {
  Row row;
  /// Of whichever time has grown most.
  double ratio;
  bool is_slower;
};

struct Report {
  std::string heddle;
  std::string date;
  bool quick = false;
  std::vector<MeasuredDevice> devices;
  std::vector<Row> rows;
  /// Only if there is a baseline.
  std::optional<std::vector<Change>> changes = {};

  /// The time that the device's roof allows, over the row's kernel time.
  [[nodiscard]] std::optional<double> share_of_roof(const Row& row) const;
};

/// Nothing if either has no time.
std::optional<Change> compare(const Row& row, const Report& baseline, double tolerance);

/// What the terminal and the page both say.
std::string to_string(const Roof& roof);
std::string to_string(const Change& change);

/// The cells of a table, as text. The first `label_columns` are not numbers, and neither is the
/// last.
std::vector<std::string> table_heading();
std::vector<std::string> table_cells(const Report& report, const Row& row);
inline constexpr std::size_t label_columns = 3;

std::string to_json(const Report& report);
/// Throws InputError unless the file is a report of a version that this program knows.
Report read_report(const std::filesystem::path& file);
std::string to_html(const Report& report);

}  // namespace heddle::cli::bench
