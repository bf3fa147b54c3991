// The queues behind the Python functions.
#pragma once

#include <optional>
#include <string>

#include "gil.hpp"
#include "heddle/queue.hpp"

namespace heddle::python {

/// This thread's blocking queue for that device.
Queue& queue_for(const std::string& device);

using DeviceName = std::optional<std::string_view>;

/// While this is set, it makes this thread's calls, to explain or to verify them.
using Observer = std::function<void(Queue&, const std::function<void()>& call)>;
inline thread_local const Observer* observer = nullptr;

/// Calls `work(queue)` without the GIL.
template <class Work>
void on_queue(DeviceName device, const Work& work) {
  // A script may set HEDDLE_DEVICE between two calls, and holds the GIL while it does.
  const std::string name = device ? std::string{*device} : default_device();
  without_gil([&] {
    Queue& queue = queue_for(name);
    if (!observer) return void(work(queue));
    (*observer)(queue, [&] { work(queue); });
  });
}

}  // namespace heddle::python
