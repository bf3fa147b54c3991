#include "jobs.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "core/ascii.hpp"
#include "heddle/files.hpp"
#include "outputs.hpp"

namespace heddle::cli {
namespace fs = std::filesystem;
namespace {

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool has_extension(const fs::path& path, std::string_view wanted) {
  return lower_case(path.extension().string()) == wanted;
}

// Hidden files are some system's bookkeeping, and a .txt file in a folder is more likely prose
// than an array. A broken link counts, so that it is reported.
bool is_input(const fs::directory_entry& entry) {
  const fs::path& path = entry.path();
  std::error_code ignored;
  return is_known_format(path) && !has_extension(path, ".txt") &&
         !path.filename().string().starts_with('.') && !entry.is_directory(ignored) &&
         !entry.is_other(ignored);
}

void add_folder(const fs::path& folder, JobList& list) {
  std::error_code error;
  const fs::directory_iterator listing{folder, error};
  if (error) fail_input("{}: {}", folder.string(), error.message());
  std::vector<fs::directory_entry> entries{begin(listing), end(listing)};
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    if (is_input(entry)) {
      list.jobs.push_back({entry.path(), {}});
    } else {
      list.skipped.push_back(entry.path());
    }
  }
}

fs::path plain_name(const fs::path& input, const std::optional<std::string>& format) {
  fs::path name = input.filename();
  if (format) return name.replace_extension(*format);
  // BMP is only read, and the two levels of PBM cannot hold a filtered picture.
  const bool is_kept =
      is_known_format(name) && !has_extension(name, ".bmp") && !has_extension(name, ".pbm");
  return is_kept ? name : name.replace_extension("png");
}

// Where a.bmp and a.png would both become a.png, the first becomes a.bmp.png.
void name_outputs(const FilterOptions& options, std::vector<Job>& jobs) {
  std::map<fs::path, int> uses;
  for (const Job& job : jobs) ++uses[plain_name(job.input, options.format)];
  for (Job& job : jobs) {
    fs::path name = plain_name(job.input, options.format);
    if (uses[name] > 1 && name != job.input.filename()) {
      name = job.input.filename() += name.extension();
    }
    job.output = options.output / name;
  }
}

void plan_folder(const FilterOptions& options, JobList& list) {
  if (std::error_code ignored; fs::exists(options.output, ignored) && !is_folder(options.output)) {
    fail_input("{}: is a file, but several inputs or a folder need a folder",
               options.output.string());
  }
  if (!is_folder(options.output) && is_known_format(options.output)) {
    fail_input(
        "{0}: looks like a file, but several inputs or a folder need a folder; if it is one, write "
        "{0}/",
        options.output.string());
  }
  if (options.format) {
    require_format_for((options.output / "*").replace_extension(*options.format), options.type);
  }
  for (const fs::path& input : options.inputs) {
    if (is_folder(input)) {
      add_folder(input, list);
    } else {
      list.jobs.push_back({input, {}});
    }
  }
  if (list.jobs.empty()) {
    fail_input("{}: holds no image or array (subfolders are not entered)",
               options.inputs[0].string());
  }
  name_outputs(options, list.jobs);
}

void plan_file(const FilterOptions& options, JobList& list) {
  if (options.format)
    fail_input("--format is for an output folder; a file's name gives its format");
  require_place_for(options.output);
  require_format_for(options.output, options.type);
  list.jobs.push_back({options.inputs[0], options.output});
}

}  // namespace

JobList plan_jobs(const FilterOptions& options) {
  if (options.output.empty()) fail_input("the name of the output is empty");
  // Among several inputs, a missing one is reported like any other bad file.
  if (std::error_code error;
      options.inputs.size() == 1 && !fs::exists(fs::status(options.inputs[0], error))) {
    fail_input("{}: {}", options.inputs[0].string(), error.message());
  }
  JobList list;
  // A pattern may match one file, and then only --format shows that a folder is meant.
  list.into_folder =
      options.inputs.size() > 1 || (options.format && !is_known_format(options.output)) ||
      is_folder(options.inputs[0]) || is_folder(options.output) || !options.output.has_filename();
  list.into_folder ? plan_folder(options, list) : plan_file(options, list);

  Claims claims;
  for (const Job& job : list.jobs) claims.add(job.input, "the input " + job.input.string());
  for (const Job& job : list.jobs) {
    const std::string role = "the result of " + job.input.string();
    list.into_folder ? claims.add_output(job.output, role) : claims.add(job.output, role);
  }
  if (options.compute.trace) claims.add_output(*options.compute.trace, "the trace");
  return list;
}

}  // namespace heddle::cli
