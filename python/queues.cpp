#include "queues.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <memory>

#include "heddle/error.hpp"

namespace heddle::python {
namespace {

std::atomic<pid_t> owner_of_drivers{0};

bool drivers_are_inherited() { return owner_of_drivers != 0 && owner_of_drivers != getpid(); }

// Closing a queue may call its driver.
struct CloseUnlessInherited {
  void operator()(Queue* queue) const {
    if (!drivers_are_inherited()) delete queue;
  }
};

}  // namespace

std::string default_device() {
  const char* name = std::getenv("HEDDLE_DEVICE");
  return name && *name != '\0' ? name : "auto";
}

Queue& queue_for(const std::string& device) {
  require_usable(device);
  thread_local std::map<std::string, std::unique_ptr<Queue, CloseUnlessInherited>> queues;
  auto& queue = queues[device];
  if (!queue) queue.reset(new Queue{device, {.blocking = true}});
  return *queue;
}

void note_drivers_started() {
  if (owner_of_drivers == 0) owner_of_drivers = getpid();
}

void require_usable(std::string_view device) {
  if (!device.starts_with("cuda") && !device.starts_with("opencl")) return;
  if (drivers_are_inherited()) {
    throw DeviceError(std::string{device} +
                      ": its driver was started before this process was forked; use the 'spawn' "
                      "method of multiprocessing");
  }
  note_drivers_started();
}

}  // namespace heddle::python
