// heddle filter
#include "filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "console.hpp"
#include "heddle/files.hpp"
#include "heddle/filter.hpp"
#include "json.hpp"
#include "outputs.hpp"

namespace heddle::cli {
namespace {

View filterable(const View& samples) {
  const DType type = samples.dtype();
  return type == DType::u8 || type == DType::u16 ? samples : convert(samples, DType::f32);
}

// Pages of the right shape and type, with the input's alpha and profile, and no samples yet.
std::vector<Page> blank_results(const Pipeline& pipeline, const std::vector<Page>& inputs,
                                std::optional<DType> type) {
  std::vector<Page> results = inputs;
  for (Page& page : results) {
    const Shape shape = pipeline.output_shape(page.samples.shape());
    page.samples = allocate(type.value_or(page.samples.dtype()), shape);
  }
  return results;
}

// Takes one file after another from reading to writing.
class Worker {
 public:
  Worker(const FilterOptions& options, Pipeline pipeline, Trace& trace)
      : options_(&options), pipeline_(std::move(pipeline)), runner_(options.compute, trace) {}

  void process(FileReport& report) {
    try {
      const std::vector<Page> results = compute(report);
      if (report.status != Status::done) return;
      const auto start = Clock::now();
      write_file(report.job.output, results);
      runner_.trace().add_step("write", report.job.output, start);
    } catch (const std::exception& error) {
      report.status = status_of(error);
      report.problem = error.what();
      const auto names = [&](const auto& path) {
        return report.problem.starts_with(path.string());
      };
      if (!names(report.job.input) && !names(report.job.output)) {
        report.problem = fmt::format("{}: {}", report.job.input.string(), report.problem);
      }
    }
  }

 private:
  // The input is freed on return, before the encoder needs memory.
  std::vector<Page> compute(FileReport& report) {
    const std::filesystem::path& file = report.job.input;
    const auto start = Clock::now();
    std::vector<Page> inputs = read_file(file);
    for (Page& page : inputs) page.samples = filterable(page.samples);
    runner_.trace().add_step("read", file, start);

    std::vector<Page> results = blank_results(pipeline_, inputs, options_->type);
    require_fitting_format(report.job.output, results);
    for (std::size_t page = 0; page < inputs.size(); ++page) {
      const View& input = inputs[page].samples;
      const View& output = results[page].samples;
      Outcome outcome =
          runner_.run(file, [&](Queue& queue) { return filter(queue, pipeline_, input, output); });
      const auto mismatch =
          runner_.check(file, outcome, [&] { return verify(pipeline_, input, output); });
      report.outcome += outcome;
      if (mismatch) {
        report.status = Status::results_differ;
        report.problem = fmt::format("{}{}: {}\n{} was not written", file.string(),
                                     inputs.size() > 1 ? fmt::format(", page {}", page + 1) : "",
                                     *mismatch, report.job.output.string());
        break;
      }
    }
    return results;
  }

  void require_fitting_format(const std::filesystem::path& output,
                              const std::vector<Page>& pages) const {
    try {
      require_writable(output, pages);
    } catch (const InputError& error) {
      const bool is_named_by_user = output == options_->output;
      fail_input("{}{}", with_type_flag(error), is_named_by_user ? "" : " (see --format)");
    }
  }

  const FilterOptions* options_;
  Pipeline pipeline_;
  Runner runner_;
};

// Codecs use one core each and take most of the time, so every core gets files of its own. That
// overlaps decoding, computing and encoding, with one file per worker in memory.
std::vector<Worker> make_workers(const FilterOptions& options, const Pipeline& pipeline,
                                 std::size_t file_count, Trace& trace) {
  const auto cores = static_cast<std::size_t>(Device{"cpu"}.info().units);
  std::vector<Worker> workers;
  while (workers.size() < std::min(file_count, cores)) {
    workers.emplace_back(options, pipeline, trace);
  }
  return workers;
}

void process_all(std::vector<Worker>& workers, std::vector<FileReport>& files) {
  Progress progress{files.size()};
  std::atomic<std::size_t> next{0};
  const auto work = [&](Worker& worker) {
    for (std::size_t index = next++; index < files.size(); index = next++) {
      worker.process(files[index]);
      progress.advance(files[index].problem);
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(workers.size());
  for (std::size_t i = 1; i < workers.size(); ++i) threads.emplace_back(work, std::ref(workers[i]));
  work(workers.front());
}

void mention_skipped(const std::vector<std::filesystem::path>& skipped) {
  if (skipped.empty()) return;
  constexpr std::size_t most_shown = 5;
  std::vector<std::string> names(std::min(skipped.size(), most_shown));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = skipped[i].string();
  if (skipped.size() > most_shown)
    names.push_back(fmt::format("{} more", skipped.size() - most_shown));
  complain(fmt::format("skipped what is not an image or array: {}", fmt::join(names, ", ")));
}

void print_summary(const FilterReport& report, const FilterOptions& options, bool into_folder,
                   double elapsed_seconds) {
  const auto written = std::ranges::count(report.files, Status::done, &FileReport::status);
  if (written == 0) return;
  print_placements(report.total);
  Outcome shown = report.total;
  std::string count;
  if (into_folder) {
    // The times of files that were in work together add up to nothing that a person waited for.
    shown.seconds = elapsed_seconds;
    count = fmt::format("{} of {}, ", written, count_of(report.files.size(), "file"));
  }
  fmt::print("{}: {}{}\n", options.output.string(), count, to_string(shown));
}

}  // namespace

Status run(const FilterOptions& options) {
  const Pipeline pipeline = Pipeline::parse(options.pipeline);
  const JobList list = plan_jobs(options);
  Trace trace{options.compute.trace};
  std::vector<Worker> workers = make_workers(options, pipeline, list.jobs.size(), trace);
  if (list.into_folder) make_folder(options.output);
  if (options.compute.trace) require_place_for(*options.compute.trace);
  mention_skipped(list.skipped);

  FilterReport report;
  report.skipped = list.skipped;
  for (const Job& job : list.jobs) report.files.emplace_back().job = job;
  const auto start = Clock::now();
  process_all(workers, report.files);
  for (const FileReport& file : report.files) report.total += file.outcome;

  const Status status = std::ranges::max(report.files, {}, &FileReport::status).status;
  if (status > Status::results_differ && !list.into_folder) return status;
  trace.write();
  if (options.compute.json) {
    fmt::print("{}", to_json(report));
  } else {
    print_summary(report, options, list.into_folder, seconds_since(start));
  }
  return status;
}

}  // namespace heddle::cli
