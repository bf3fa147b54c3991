// The queues behind the Python functions.
#pragma once

#include <string>

#include "heddle/queue.hpp"

namespace heddle::python {

/// Read at every call, because a script may set HEDDLE_DEVICE between two. Needs the GIL.
std::string default_device();

/// This thread's blocking queue for that device.
Queue& queue_for(const std::string& device);

}  // namespace heddle::python
