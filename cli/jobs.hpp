// Which file `heddle filter` writes for each file that it reads.
#pragma once

#include <filesystem>
#include <vector>

#include "commands.hpp"

namespace heddle::cli {

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
};

struct JobList {
  std::vector<Job> jobs;
  /// What the input folders hold besides images and arrays.
  std::vector<std::filesystem::path> skipped;
  /// Whether the output is a folder, which may not exist yet.
  bool into_folder = false;
};

/// Changes nothing on disk. Throws InputError if an output is impossible, or would overwrite an
/// input or another output. One input may be replaced by naming it as the output file.
JobList plan_jobs(const FilterOptions& options);

}  // namespace heddle::cli
