#include "pocl_guard.hpp"

#include <mutex>
#include <set>
#include <shared_mutex>

namespace heddle::opencl {
namespace {

struct Queues {
  std::shared_mutex mutex;
  std::multiset<cl_command_queue> all;
};

// Never destroyed, because a global queue may outlive it.
Queues& queues() {
  static auto* const instance = new Queues;
  return *instance;
}

}  // namespace

PoclGuard::PoclGuard(cl_command_queue queue) : queue_(queue) {
  const std::scoped_lock lock{queues().mutex};
  queues().all.insert(queue_);
}

PoclGuard::~PoclGuard() {
  clFinish(queue_);
  const std::scoped_lock lock{queues().mutex};
  queues().all.erase(queues().all.find(queue_));
}

void PoclGuard::launch(bool is_widest, const std::function<void()>& enqueue) const {
  if (!is_widest) {
    const std::shared_lock lock{queues().mutex};
    return enqueue();
  }
  // A failure here is for each queue's own next wait to report.
  const std::scoped_lock lock{queues().mutex};
  for (cl_command_queue queue : queues().all) clFinish(queue);
  enqueue();
  clFinish(queue_);
}

}  // namespace heddle::opencl
