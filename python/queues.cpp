#include "queues.hpp"

#include <map>

namespace heddle::python {

Queue& queue_for(const std::string& device) {
  thread_local std::map<std::string, Queue> queues;
  return queues.try_emplace(device, device, QueueOptions{.blocking = true}).first->second;
}

}  // namespace heddle::python
