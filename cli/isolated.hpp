// Running what may hang or crash in a child process. The caller must have no other thread.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace heddle::cli {

struct Isolated {
  std::vector<std::string> texts;
  /// What `work` threw, or how the child ended. Empty if it returned.
  std::string failure;
  /// It crashed or ran out of time.
  bool died = false;
};

Isolated run_isolated(double timeout_seconds,
                      const std::function<std::vector<std::string>()>& work);

}  // namespace heddle::cli
