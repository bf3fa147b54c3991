// The queues behind the Python functions, and what a fork does to them.
#pragma once

#include <string>
#include <string_view>

#include "heddle/queue.hpp"

namespace heddle::python {

/// Read at every call, because a script may set HEDDLE_DEVICE between two. Needs the GIL.
std::string default_device();

/// This thread's blocking queue for that device.
Queue& queue_for(const std::string& device);

/// Call before anything that loads the GPU drivers.
void note_drivers_started();

/// Throws DeviceError for a GPU in a forked child, where the parent's drivers would hang.
void require_usable(std::string_view device);

}  // namespace heddle::python
