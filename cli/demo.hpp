// What `heddle demo` reports.
#pragma once

#include <vector>

#include "filter.hpp"
#include "heddle/device.hpp"

namespace heddle::cli {

struct DemoRun {
  Device device;
  FileReport file;
};

struct DemoReport {
  Outcome total;
  std::vector<DemoRun> runs;
};

}  // namespace heddle::cli
