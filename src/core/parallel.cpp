#include "core/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>

#include "core/fail.hpp"
#include "core/fork.hpp"
#include "core/os.hpp"

namespace heddle {
namespace {

constexpr int max_threads = 4096;
constexpr int max_shares = 64;

int read_thread_count() {
  const auto text = os::environment("HEDDLE_THREADS");
  const int cores = tbb::info::default_concurrency();
  if (!text) return cores;
  int count = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, count).ptr != end || count < 1 || count > max_threads) {
    fail_input("HEDDLE_THREADS: '{}' is not a whole number from 1 to {}", *text, max_threads);
  }
  return std::min(count, cores);
}

// Never destroyed, because queues may still drain while the program exits.
tbb::task_arena& arena() {
  static auto* const instance = new tbb::task_arena{thread_count()};
  return *instance;
}

// A cache line each, because different threads count on neighbouring shares.
struct alignas(64) Share {
  std::atomic<std::int64_t> taken{0};
};

}  // namespace

int thread_count() {
  static const int count = read_thread_count();
  return count;
}

void detail::parallel_for(std::int64_t count, void (*call)(const void*, std::int64_t),
                          const void* body) {
  const int threads = static_cast<int>(std::min<std::int64_t>(count, thread_count()));
  // A forked child has none of the arena's threads, and may find its slots taken for ever.
  const auto is_forked = [] {
    static const Origin arena_origin;
    return arena_origin.inherited();
  };
  if (threads <= 1 || is_forked()) {
    for (std::int64_t i = 0; i < count; ++i) call(body, i);
    return;
  }
  const int share_count = std::min(threads, max_shares);
  std::array<Share, max_shares> shares;
  const auto work = [&](int /*task*/) {
    const int own = tbb::this_task_arena::current_thread_index();
    for (int step = 0; step < share_count; ++step) {
      const int share = (own + step) % share_count;
      const std::int64_t first = count * share / share_count;
      const std::int64_t size = count * (share + 1) / share_count - first;
      auto& taken = shares[share].taken;
      while (taken.load(std::memory_order_relaxed) < size) {
        const std::int64_t next = taken.fetch_add(1, std::memory_order_relaxed);
        if (next < size) call(body, first + next);
      }
    }
  };
  arena().execute([&] { tbb::parallel_for(0, threads, work, tbb::static_partitioner{}); });
}

}  // namespace heddle
