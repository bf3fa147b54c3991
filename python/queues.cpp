#include "queues.hpp"

#include <cstdlib>
#include <map>

namespace heddle::python {

std::string default_device() {
  const char* name = std::getenv("HEDDLE_DEVICE");
  return name && *name != '\0' ? name : "auto";
}

Queue& queue_for(const std::string& device) {
  thread_local std::map<std::string, Queue> queues;
  return queues.try_emplace(device, device, QueueOptions{.blocking = true}).first->second;
}

}  // namespace heddle::python
