// One pass through memory: a thread sums a piece, which brings it into its cache, learns what the
// pieces before it add up to, and then scans it.
#include <atomic>
#include <cmath>
#include <thread>

#include "core/arithmetic.hpp"
#include "cpu/line.hpp"
#include "cpu/machine.hpp"
#include "cpu/primitives.hpp"
#include "cpu/scratch.hpp"
#include "cpu/traffic.hpp"

namespace heddle::cpu {
namespace {

constexpr std::int64_t piece_bytes = 64 << 10;

/// For floats, with what its additions have lost, so that the error does not grow.
template <class T>
struct RunningSum {
  void add(T value) noexcept {
    const T sum = high + value;
    if constexpr (std::is_floating_point_v<T>) {
      const T taken = sum - high;
      const T lost = (high - (sum - taken)) + (value - taken);
      low += std::isnan(lost) ? 0 : lost;
    }
    high = sum;
  }
  void add(const RunningSum& other) noexcept {
    add(other.high);
    add(other.low);
    // Folding the loss back in keeps it small.
    add(std::exchange(low, 0));
  }
  [[nodiscard]] T plus(T value) const noexcept { return high + (low + value); }

  T high = 0;
  T low = 0;
};

template <class T, class Source>
RunningSum<T> sum_of(Source source, std::int64_t count) {
  RunningSum<T> sum;
  std::int64_t i = 0;
  if constexpr (std::is_floating_point_v<T>) {
    for (constexpr int lanes = 16, run = 16; i + lanes * run <= count;) {
      T parts[lanes] = {};
      for (int step = 0; step < run; ++step, i += lanes) {
        for (int lane = 0; lane < lanes; ++lane) parts[lane] += source[i + lane];
      }
      for (const T part : parts) sum.add(part);
    }
  }
  for (; i < count; ++i) sum.add(source[i]);
  return sum;
}

template <class T, bool Inclusive>
void scan_piece(Line<T> in, Line<T> out, std::int64_t count, RunningSum<T> sum, Traffic& traffic) {
  // Sums within a run wait for no earlier run.
  constexpr int run = 8;
  const auto scan_run = [&](std::int64_t first, std::int64_t length) {
    T within = 0;
    for (std::int64_t i = first; i < first + length; ++i) {
      const T before = std::exchange(within, within + in[i]);
      out.set(i, sum.plus(Inclusive ? within : before));
    }
    sum.add(within);
  };
  std::int64_t i = 0;
  for (; i + run <= count; i += run) {
    if (i % (8 * run) == 0) traffic.step();
    scan_run(i, run);
  }
  scan_run(i, count - i);
}

template <class T>
void scan_as(const ScanOp& op) {
  constexpr std::int64_t piece = piece_bytes / sizeof(T);
  const std::int64_t count = op.input.shape()[0];
  const std::int64_t pieces = ceil_div(count, piece);
  const Line<T> in{op.input};
  const Line<T> out{op.output};
  const bool is_cold = in.dense() && 2 * op.input.bytes() > shared_cache_bytes();
  const bool streamed = is_cold && out.dense() && out.first != in.first;
  const auto scan_one = op.inclusive ? scan_piece<T, true> : scan_piece<T, false>;
  // Pieces are taken in order, so the one that a thread waits for is always under way.
  alignas(64) std::atomic<std::int64_t> taken{0};
  alignas(64) std::atomic<std::int64_t> summed{0};
  RunningSum<T> total;
  const std::int64_t threads = std::min(threads_for(op.work()), pieces);
  parallel_for(threads, [&](std::int64_t /*thread*/) {
    const os::IeeeScope ieee;
    auto* const staging =
        streamed ? thread_memory<std::byte, Scratch::first_block>(2 * piece_bytes) : nullptr;
    Traffic traffic;
    traffic.next_round(piece_bytes);
    for (std::int64_t index = taken++, turn = 0; index < pieces; index = taken++, turn ^= 1) {
      const std::int64_t first = index * piece;
      const std::int64_t length = std::min(piece, count - first);
      const RunningSum<T> own =
          in.from(first).visit([&](auto source) { return sum_of<T>(source, length); });
      for (int polls = 1; summed.load(std::memory_order_acquire) != index; ++polls)
        polls % 256 == 0 ? std::this_thread::yield() : os::spin_hint();
      const RunningSum<T> before = total;
      total.add(own);
      summed.store(index + 1, std::memory_order_release);
      // As long as the threads keep their turns, this one's next piece is known.
      if (is_cold && index + threads + 1 < pieces)
        traffic.fetch(in.from(first + threads * piece).first, piece_bytes);
      // One piece is still being written from its half of the staging while the next fills the
      // other.
      const Line<T> target =
          streamed ? Line<T>{staging + turn * piece_bytes, sizeof(T)} : out.from(first);
      scan_one(in.from(first), target, length, before, traffic);
      traffic.next_round(piece_bytes);
      if (streamed) traffic.write(target.first, out.from(first).first, length * sizeof(T));
    }
    traffic.finish();
  });
  const os::IeeeScope ieee;
  if (op.total) Line<T>{*op.total}.set(0, total.plus(0));
}

}  // namespace

void scan(const ScanOp& op) {
  visit_real(op.input.dtype(), [&]<class T>(T) {
    // Unsigned sums wrap, and have the bits of signed ones.
    scan_as<typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                        std::type_identity<T>>::type>(op);
  });
}

}  // namespace heddle::cpu
