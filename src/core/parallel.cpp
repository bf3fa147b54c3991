#include "core/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>

#include "core/crew.hpp"
#include "core/fork.hpp"
#include "core/os.hpp"

namespace heddle {
namespace {

constexpr int max_threads = 4096;
constexpr int max_shares = 64;

thread_local int first_of_share = 0;
/// 0 for all threads.
thread_local int size_of_share = 0;

int all_threads() {
  static const int count = [] {
    const int cores = tbb::info::default_concurrency();
    return std::min<int>(os::whole_number("HEDDLE_THREADS", max_threads).value_or(cores), cores);
  }();
  return count;
}

// Never destroyed, because queues may still drain while the program exits.
tbb::task_arena& arena() {
  static auto* const instance = new tbb::task_arena{all_threads()};
  return *instance;
}

Crew& crew() {
  static auto* const instance = new Crew{arena(), all_threads()};
  return *instance;
}

// A cache line each, because different threads count on neighbouring shares.
struct alignas(64) Share {
  std::int64_t taken;
};

/// Each thread takes its own share of the indices, and then what is left of the others'.
class SharedLoop {
 public:
  SharedLoop(std::int64_t count, int threads, void (*call)(const void*, std::int64_t),
             const void* body)
      : count_(count), share_count_(std::min(threads, max_shares)), call_(call), body_(body) {
    for (int share = 0; share < share_count_; ++share) shares_[share].taken = 0;
  }

  void work(int own) noexcept try {
    for (int step = 0; step < share_count_; ++step) {
      const int share = (own + step) % share_count_;
      const std::int64_t first = count_ * share / share_count_;
      const std::int64_t size = count_ * (share + 1) / share_count_ - first;
      const std::atomic_ref taken{shares_[share].taken};
      for (std::int64_t next = step == 0 ? 0 : taken.load(std::memory_order_relaxed); next < size;
           ++next) {
        next = taken.fetch_add(1, std::memory_order_relaxed);
        if (next < size) call_(body_, first + next);
      }
    }
  } catch (...) {
    if (!failed_.test_and_set()) failure_ = std::current_exception();
  }

  void finish() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::int64_t count_;
  int share_count_;
  void (*call_)(const void*, std::int64_t);
  const void* body_;
  std::atomic_flag failed_;
  std::exception_ptr failure_;
  std::array<Share, max_shares> shares_;
};

}  // namespace

int thread_count() { return size_of_share > 0 ? size_of_share : all_threads(); }

ThreadShare::ThreadShare(int first, int count) noexcept {
  first_of_share = first;
  size_of_share = count;
}

ThreadShare::~ThreadShare() { first_of_share = size_of_share = 0; }

void detail::parallel_for(std::int64_t count, void (*call)(const void*, std::int64_t),
                          const void* body, std::int64_t most_threads) {
  const int threads =
      static_cast<int>(std::min<std::int64_t>({count, most_threads, thread_count()}));
  // A forked child has none of the arena's threads, and may find its slots taken for ever.
  const auto is_forked = [] {
    static const Origin arena_origin;
    return arena_origin.inherited();
  };
  if (threads <= 1 || is_forked()) {
    for (std::int64_t i = 0; i < count; ++i) call(body, i);
    return;
  }
  SharedLoop loop{count, threads, call, body};
  const auto work = [&loop](int own) { loop.work(own); };
  if (!crew().try_run(first_of_share, threads, work)) {
    arena().execute([&] { tbb::parallel_for(0, threads, work, tbb::static_partitioner{}); });
  }
  loop.finish();
}

}  // namespace heddle
