#include "report.hpp"

#include <algorithm>

#include "core/clock.hpp"

namespace heddle::cli::bench {

std::optional<double> Report::share_of_roof(const Row& row) const {
  const auto device = std::ranges::find(devices, row.device, &MeasuredDevice::id);
  if (device == devices.end() || !row.kernel_seconds) return std::nullopt;
  const auto [bytes, flops] = device->roof;
  if (bytes <= 0 || flops <= 0) return std::nullopt;
  return std::max(row.bytes / bytes, row.flops / flops) / *row.kernel_seconds;
}

std::optional<Change> compare(const Row& row, const Report& baseline, double tolerance) {
  // Less than this is lost in the noise of the clock and the scheduler.
  constexpr double least_seconds = 2e-6;
  const auto old =
      std::ranges::find_if(baseline.rows, [&](const Row& r) { return r.is_same_case(row); });
  if (old == baseline.rows.end()) return std::nullopt;
  Change change{row, 0, false};
  for (const auto time : {&Row::kernel_seconds, &Row::round_trip_seconds}) {
    if (!(row.*time) || !(*old.*time)) continue;
    const double now = *(row.*time);
    const double then = *(*old.*time);
    change.ratio = std::max(change.ratio, now / then);
    change.is_slower |= now > then * (1 + tolerance + old->spread) + least_seconds;
  }
  return change.ratio > 0 ? std::optional{change} : std::nullopt;
}

std::string to_string(const Roof& roof) {
  return fmt::format("copies {:.0f} GB/s, peak {:.0f} GFLOP/s", roof.bytes_per_second / 1e9,
                     roof.flops_per_second / 1e9);
}

std::string to_string(const Change& change) {
  const Row& row = change.row;
  return fmt::format("{}, {}, {} on {} takes {:.2f} times as long", row.suite, row.name, row.size,
                     row.device, change.ratio);
}

std::vector<std::string> table_heading() {
  return {"case",   "size", "device",  "queuing", "kernel", "round trip",
          "spread", "GB/s", "GFLOP/s", "of roof", ""};
}

std::vector<std::string> table_cells(const Report& report, const Row& row) {
  std::vector<std::string> cells{row.name, fmt::to_string(row.size), row.device};
  for (const auto& time : {row.queue_seconds, row.kernel_seconds, row.round_trip_seconds})
    cells.push_back(time ? format_seconds(*time) : "");
  std::string note =
      row.status == "verified" ? row.note : fmt::format("{}: {}", row.status, row.note);
  if (row.is_timed()) {
    const auto rate = [&](double amount) {
      const double billions = amount / row.seconds() / 1e9;
      return amount > 0 ? fmt::format("{:.{}f}", billions, billions < 10 ? 2 : 0) : "";
    };
    const auto share = report.share_of_roof(row);
    cells.insert(cells.end(), {fmt::format("{:.0f}%", 100 * row.spread), rate(row.bytes),
                               rate(row.flops), share ? fmt::format("{:.0f}%", 100 * *share) : ""});
    if (row.pixels > 0 && row.round_trip_seconds)
      note += fmt::format("{:.0f} Mpixel/s, {:.0f} frames/s", row.pixels / row.seconds() / 1e6,
                          1 / *row.round_trip_seconds);
  }
  cells.resize(table_heading().size());
  cells.back() = note;
  return cells;
}

}  // namespace heddle::cli::bench
