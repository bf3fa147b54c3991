// PoCL keeps a counted handle for each kernel and grid width, makes a new one for a wider grid than
// before, and then releases the wrong one if a narrower launch is still running, which aborts the
// program. So such a launch runs alone in the process.
#pragma once

#include <CL/cl.h>

#include <functional>

namespace heddle::opencl {

class PoclGuard {
 public:
  explicit PoclGuard(cl_command_queue queue);
  PoclGuard(const PoclGuard&) = delete;
  PoclGuard& operator=(const PoclGuard&) = delete;
  ~PoclGuard();

  void launch(bool is_widest, const std::function<void()>& enqueue) const;

 private:
  cl_command_queue queue_;
};

}  // namespace heddle::opencl
