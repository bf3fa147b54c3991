// heddle demo
#include "demo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "console.hpp"
#include "heddle/files.hpp"
#include "heddle/filter.hpp"
#include "json.hpp"
#include "outputs.hpp"
#include "runtime/registry.hpp"
#include "test_picture.hpp"

namespace heddle::cli {
namespace {

constexpr std::string_view edge_pipeline = "gray | gaussian sigma=1.5 | sobel";
constexpr std::int64_t picture_height = 720;
constexpr std::int64_t picture_width = 1280;

void write_picture(const std::filesystem::path& file, const View& samples) {
  write_file(file, {Page{samples, {}, {}}});
}

// A device that fails must not keep the others from being shown.
FileReport find_edges(const Job& job, const View& picture, const ComputeOptions& options,
                      Trace& trace) {
  FileReport report;
  report.job = job;
  const Pipeline pipeline = Pipeline::parse(edge_pipeline);
  const View edges = allocate(DType::u8, pipeline.output_shape(picture.shape()));
  try {
    Runner runner{options, trace};
    report.outcome = runner.run(
        job.input, [&](Queue& queue) { return filter(queue, pipeline, picture, edges); });
    const auto mismatch =
        runner.check(job.input, report.outcome, [&] { return verify(pipeline, picture, edges); });
    if (mismatch) {
      report.status = Status::results_differ;
      report.problem = *mismatch;
    } else {
      write_picture(job.output, edges);
    }
  } catch (const DeviceError& error) {
    report.status = Status::device_failed;
    report.problem = error.what();
  }
  return report;
}

void print_row(std::string_view device, std::string_view compile, std::string_view time,
               std::string_view check, std::string_view name) {
  fmt::print("{:<10} {:>9} {:>9}  {:<9} {}\n", device, compile, time, check, name);
  std::fflush(stdout);
}

void print_row(const DemoRun& run) {
  const auto shown = [](double seconds) { return seconds > 0 ? format_seconds(seconds) : "-"; };
  const Outcome& outcome = run.file.outcome;
  print_row(run.device.id(), shown(outcome.compile_seconds), shown(outcome.seconds),
            run.file.status == Status::done ? "verified" : "FAILED", run.device.name());
}

}  // namespace

Status run(const DemoOptions& options) {
  ComputeOptions compute = options.compute;
  const std::vector<Device> chosen = devices_named(compute.device.value_or("all"));
  make_folder(options.folder);
  if (compute.trace) require_place_for(*compute.trace);
  Trace trace{compute.trace};
  const std::filesystem::path input = options.folder / "input.png";
  const View picture = draw_test_picture(picture_height, picture_width);
  write_picture(input, picture);

  if (!compute.json) {
    fmt::print("{}, on {} x {} pixels\n\n", edge_pipeline, picture_width, picture_height);
    print_row("device", "compile", "time", "check", "name");
  }
  DemoReport report;
  Status status = Status::done;
  for (const Device& device : chosen) {
    compute.device = device.id();
    std::string name = fmt::format("edges-{}.png", device.id());
    std::erase(name, ':');
    const DemoRun run{device, find_edges({input, options.folder / name}, picture, compute, trace)};
    if (!compute.json) print_row(run);
    if (run.file.status != Status::done) complain(run.file.problem);
    status = std::max(status, run.file.status);
    report.total += run.file.outcome;
    report.runs.push_back(run);
  }
  trace.write();
  if (compute.json) {
    fmt::print("{}", to_json(report));
  } else {
    print_placements(report.total);
    fmt::print("\nThe pictures are in {}\n", options.folder.string());
  }
  return status;
}

}  // namespace heddle::cli
