// Scratch objects that belong to a thread.
#pragma once

#include <utility>

namespace heddle::cpu {

/// Unlike a plain thread_local, it may still be used from a static destructor, which runs after the
/// main thread's own have.
template <class T>
T& per_thread() {
  thread_local T* object = nullptr;
  if (!object) {
    struct Owner {
      ~Owner() { delete std::exchange(object, nullptr); }
    };
    thread_local const Owner owner;
    object = new T;
  }
  return *object;
}

}  // namespace heddle::cpu
