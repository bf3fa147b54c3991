// What the CPU's ops assume about its threads and caches.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/os.hpp"
#include "core/parallel.hpp"

namespace heddle::cpu {

/// Less work than this (see work_of) is not worth a second thread.
inline constexpr double work_for_one_thread = 1.5e5;
/// Less is done sooner than a queue's thread could take it over.
inline constexpr double quick_work = 8e5;

inline std::int64_t threads_for(double work) {
  if (work <= work_for_one_thread) return 1;
  return static_cast<std::int64_t>(
      std::min<double>(1 + work / work_for_one_thread, thread_count()));
}

inline std::int64_t own_cache_bytes() {
  static const std::int64_t bytes = os::cache_bytes(2);
  return bytes;
}

/// Larger last-level caches are split among the cores, or shared with other machines.
inline std::int64_t shared_cache_bytes() {
  static const std::int64_t bytes = std::min<std::int64_t>(os::cache_bytes(3), 64 << 20);
  return bytes;
}

}  // namespace heddle::cpu
