// heddle calibrate
#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "machine.hpp"

namespace heddle::cli {

std::vector<Figure> figures_of(const placement::DeviceProfile& device) {
  using placement::Task;
  const placement::Curve& map = device[Task::map];
  const bool is_opened =
      device.start_seconds != placement::estimate(device.info).start_seconds || device.is_cpu();
  std::vector<Figure> figures{{"start", "ms", 1e3 * device.start_seconds, is_opened},
                              {"compile", "ms", 1e3 * device.compile_seconds, is_opened},
                              {"launch", "us", 1e6 * map.knots.front().seconds, map.measured}};
  const auto add = [&](std::string_view key, std::string_view unit, Task task, double each) {
    figures.push_back({key, unit, device[task].rate() * each, device[task].measured});
  };
  const auto millions = [](Task task) {
    return 1e-6 /
           std::ranges::find(placement::probes(), task, &placement::Probe::task)->amount_each();
  };
  if (!device.is_cpu()) {
    add("upload", "GB/s", Task::upload, 1e-9);
    add("download", "GB/s", Task::download, 1e-9);
  }
  if (!device.info.shares_host_memory) {
    add("upload, locked", "GB/s", Task::locked_upload, 1e-9);
    add("download, locked", "GB/s", Task::locked_download, 1e-9);
  }
  add("bandwidth", "GB/s", Task::map, 1e-9);
  add("filter", "Mpixel/s", Task::filter, millions(Task::filter));
  add("convolution", "GFLOP/s", Task::wide_filter, 2e-3 * 15 * 15 * millions(Task::wide_filter));
  add("gemm", "GFLOP/s", Task::gemm_f32, 2e-9);
  if (device.info.has_f64) add("gemm-f64", "GFLOP/s", Task::gemm_f64, 2e-9);
  add("gemv", "GB/s", Task::gemv, 1e-9);
  add("dot", "GB/s", Task::reduce, 1e-9);
  add("scan", "GB/s", Task::scan, 1e-9);
  add("sort", "Mkey/s", Task::sort_keys, millions(Task::sort_keys));
  add("sort-pairs", "Mkey/s", Task::sort_pairs, millions(Task::sort_pairs));
  add("bounds", "Mquery/s", Task::search, millions(Task::search));
  return figures;
}

namespace {

void print_figures(const Calibration& calibration) {
  bool is_whole = true;
  for (const placement::DeviceProfile& device : calibration.profile.devices) {
    fmt::print("{}: {}\n", device.info.id, device.info.name);
    for (const auto& [key, unit, value, measured] : figures_of(device)) {
      fmt::print("  {:<17}{:>10.{}f} {}{}\n", key, value, value < 100 ? 1 : 0, unit,
                 measured ? "" : " (estimated)");
      is_whole = is_whole && measured;
    }
  }
  if (!is_whole)
    fmt::print("There was no time to compile what is estimated. Another run will get further.\n");
  fmt::print("The profile is {}\n", calibration.file->string());
}

}  // namespace

Status run(const CalibrateOptions& options) {
  const Calibration calibration = run_calibration();
  calibration.require_stored();
  for (const auto& [device, problem] : calibration.problems) complain(problem);
  options.json ? fmt::print("{}", to_json(calibration)) : print_figures(calibration);
  return calibration.problems.empty() ? Status::done : Status::device_failed;
}

}  // namespace heddle::cli
