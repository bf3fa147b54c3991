// What `heddle filter` reports.
#pragma once

#include <string>
#include <vector>

#include "jobs.hpp"
#include "runner.hpp"
#include "status.hpp"

namespace heddle::cli {

struct FileReport {
  Job job;
  Outcome outcome;
  Status status = Status::done;
  /// Why nothing was written. Empty if all went well.
  std::string problem;
};

struct FilterReport {
  Outcome total;
  std::vector<FileReport> files;
  std::vector<std::filesystem::path> skipped;
};

}  // namespace heddle::cli
