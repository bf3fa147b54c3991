// What `heddle doctor` reports.
#pragma once

#include <string>

namespace heddle::cli {

struct Finding {
  std::string subject;
  /// "ok"; "absent", which is no fault; "warning"; or "failed".
  std::string status;
  std::string detail;
  /// How to mend it.
  std::string advice = {};
};

}  // namespace heddle::cli
