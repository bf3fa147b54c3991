#include "core/crew.hpp"

#include <tbb/global_control.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/os.hpp"

namespace heddle {
namespace {

constexpr std::chrono::microseconds linger{200};

/// Polls for a few microseconds, and then offers the core to whoever else needs it.
template <class Ready>
bool poll(const Ready& ready) {
  for (int i = 0; i < 256; ++i) {
    if (ready()) return true;
    os::spin_hint();
  }
  std::this_thread::yield();
  return false;
}

}  // namespace

bool Crew::try_run(int first_seat, int threads, const std::function<void(int)>& work) {
  const int end_seat = first_seat + threads - 1;
  const auto bit = [&](int seat) {
    return std::uint64_t{1} << (seat * 64 / std::max<int>(seats_.size(), 64));
  };
  const std::uint64_t wanted_bits = 2 * bit(end_seat - 1) - bit(first_seat);
  std::uint64_t taken = 0;
  while (!taken_.compare_exchange_weak(taken, taken | wanted_bits, std::memory_order_acquire)) {
    if (taken & wanted_bits) return false;
  }
  for (int i = first_seat; i < end_seat; ++i) {
    seats_[i].work = &work;
    seats_[i].number = i - first_seat + 1;
    if (seats_[i].state.exchange(State::called) == State::empty) summon(i);
  }
  work(0);
  for (int i = first_seat; i < end_seat; ++i) {
    auto& state = seats_[i].state;
    const auto is = [&](State wanted) { return state.load(std::memory_order_acquire) == wanted; };
    if (State called = State::called; is(called))
      state.compare_exchange_strong(called, State::idle);
    while (!poll([&] { return !is(State::working); })) {
    }
  }
  taken_.fetch_and(~wanted_bits, std::memory_order_release);
  return true;
}

void Crew::summon(int index) noexcept {
  const auto allowed =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  try {
    if (static_cast<std::size_t>(index) + 1 < allowed)
      return arena_.enqueue([this, index] { serve(index); });
  } catch (const std::exception&) {
    // The others do its share.
  }
  seats_[index].state = State::empty;
}

void Crew::serve(int index) {
  using Clock = std::chrono::steady_clock;
  Seat& seat = seats_[index];
  for (auto leave = Clock::now() + linger;;) {
    State expected = State::called;
    if (poll([&] { return seat.state.load(std::memory_order_relaxed) == State::called; })) {
      if (!seat.state.compare_exchange_strong(expected, State::working)) continue;
      (*seat.work)(seat.number);
      seat.state.store(State::idle, std::memory_order_release);
      leave = Clock::now() + linger;
    } else if (expected = State::idle;
               Clock::now() > leave && seat.state.compare_exchange_strong(expected, State::empty)) {
      return;
    }
  }
}

}  // namespace heddle
