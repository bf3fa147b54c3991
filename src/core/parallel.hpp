// Heddle's share of oneTBB's threads.
#pragma once

#include <cstdint>
#include <limits>

namespace heddle {

/// HEDDLE_THREADS, else the cores that this process may use; or this thread's ThreadShare of those.
/// Throws InputError for a bad value.
int thread_count();

/// While it lives, this thread's loops keep to `count` of the threads, from `first` on, so that the
/// parts of a shared call do not take each other's cores.
class ThreadShare {
 public:
  ThreadShare(int first, int count) noexcept;
  ThreadShare(const ThreadShare&) = delete;
  ThreadShare& operator=(const ThreadShare&) = delete;
  ~ThreadShare();
};

namespace detail {
void parallel_for(std::int64_t count, void (*call)(const void*, std::int64_t), const void* body,
                  std::int64_t most_threads);
}

/// Calls `body(i)` for each i in [0, count). A thread takes the same indices from one loop to the
/// next as long as the others keep up, so that its data is still in its own cache.
template <class Body>
void parallel_for(std::int64_t count, const Body& body,
                  std::int64_t most_threads = std::numeric_limits<int>::max()) {
  if (count <= 1 || most_threads <= 1) {
    for (std::int64_t i = 0; i < count; ++i) body(i);
    return;
  }
  detail::parallel_for(
      count, [](const void* erased, std::int64_t i) { (*static_cast<const Body*>(erased))(i); },
      &body, most_threads);
}

}  // namespace heddle
