// The queues behind the Python functions.
#pragma once

#include <optional>
#include <string>

#include "gil.hpp"
#include "heddle/queue.hpp"

namespace heddle::python {

/// Read at every call, because a script may set HEDDLE_DEVICE between two. Needs the GIL.
std::string default_device();

/// This thread's blocking queue for that device.
Queue& queue_for(const std::string& device);

using DeviceName = std::optional<std::string_view>;

/// Calls `work(queue)` without the GIL.
template <class Work>
auto on_queue(DeviceName device, const Work& work) {
  const std::string name = device ? std::string{*device} : default_device();
  return without_gil([&] { return work(queue_for(name)); });
}

}  // namespace heddle::python
