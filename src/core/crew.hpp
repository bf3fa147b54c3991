// oneTBB's workers, kept at hand between loops. Starting a loop through the scheduler takes several
// microseconds, as long as a small product or image does. So a worker that has helped with one loop
// watches its seat for a moment, where the next loop reaches it in a tenth of that time.
#pragma once

#include <tbb/task_arena.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

namespace heddle {

class Crew {
 public:
  /// Must never be destroyed, because its workers may linger while the program exits.
  Crew(tbb::task_arena& arena, int threads) : arena_(arena), seats_(threads - 1) {}

  /// Calls `work(0)`, and `work(i)` for 0 < i < threads on each helper from `first_seat` on that
  /// arrives before that has returned. False, with nothing called, if one of those seats is taken.
  /// `work` must not throw.
  bool try_run(int first_seat, int threads, const std::function<void(int)>& work);

 private:
  enum class State : std::uint8_t { empty, idle, called, working };

  struct alignas(128) Seat {
    std::atomic<State> state{State::empty};
    const std::function<void(int)>* work = nullptr;
    int number = 0;
  };

  void summon(int index) noexcept;
  void serve(int index);

  tbb::task_arena& arena_;
  std::vector<Seat> seats_;
  /// A bit for each seat, or for each 64th of them.
  alignas(128) std::atomic<std::uint64_t> taken_{0};
};

}  // namespace heddle
