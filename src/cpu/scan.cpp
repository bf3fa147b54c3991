// One pass through memory: a thread sums a piece, which brings it into its cache, learns what the
// pieces before it add up to, and then scans it.
#include <atomic>
#include <thread>

#include "core/arithmetic.hpp"
#include "core/strided.hpp"
#include "cpu/line.hpp"
#include "cpu/machine.hpp"
#include "cpu/primitives.hpp"
#include "cpu/scan_kernels.hpp"
#include "cpu/scratch.hpp"

namespace heddle::cpu {
namespace {

constexpr std::int64_t scanned_bytes = 64 << 10;

/// The elements as the kernels take them, if they already lie that way.
template <class T, class Element>
T* in_place(Line<Element> line) {
  if constexpr (std::is_same_v<T, Element>) return line.dense();
  return nullptr;
}

template <class T, class Element>
const T* gather(Line<Element> from, std::int64_t count, T* to) {
  from.visit([=](auto source) {
    for (std::int64_t i = 0; i < count; ++i) to[i] = source[i];
  });
  return to;
}

template <class T, class Element>
void scatter(const T* from, std::int64_t count, Line<Element> to) {
  if (to.dense()) return void(std::copy_n(from, count, to.dense()));
  for (std::int64_t i = 0; i < count; ++i) to.set(i, from[i]);
}

/// Narrow integers are summed in 32 bits, whose lowest are the same.
template <class Element, class T = std::conditional_t<sizeof(Element) < 4, std::uint32_t, Element>>
void scan_as(const ScanOp& op) {
  constexpr std::int64_t piece = scanned_bytes / sizeof(T);
  const std::int64_t count = op.input.shape()[0];
  const std::int64_t pieces = ceil_div(count, piece);
  const std::int64_t threads = std::min(threads_for(op.work()), pieces);
  const ScanKernels<T>& kernels = scan_kernels<T>();
  const Line<Element> in{op.input};
  const Line<Element> out{op.output};
  const T* const sources = in_place<T>(in);
  T* const targets = in_place<T>(out);
  const bool is_cold = 2 * op.input.bytes() > shared_cache_bytes();
  // As long as the threads keep their turns, each knows its next piece.
  const ScanManner manner{op.inclusive, is_cold && targets && targets != sources,
                          is_cold && sources ? threads * piece : 0};
  fault_in_apart(op.output);
  // Pieces are taken in order, so the one that a thread waits for is always under way.
  alignas(64) std::atomic<std::int64_t> taken{0};
  alignas(64) std::atomic<std::int64_t> summed{0};
  RunningSum<T> total;
  parallel_for(threads, [&](std::int64_t /*thread*/) {
    const os::IeeeScope ieee;
    T* const staging = sources && targets ? nullptr : thread_memory<T, Scratch::first_block>(piece);
    for (std::int64_t index = taken++; index < pieces; index = taken++) {
      const std::int64_t first = index * piece;
      const std::int64_t length = std::min(piece, count - first);
      const T* const source = sources ? sources + first : gather(in.from(first), length, staging);
      const RunningSum<T> own = kernels.sum(source, length);
      for (int polls = 1; summed.load(std::memory_order_acquire) != index; ++polls)
        polls % 256 == 0 ? std::this_thread::yield() : os::spin_hint();
      const RunningSum<T> before = total;
      total.add(own);
      summed.store(index + 1, std::memory_order_release);
      kernels.scan(source, targets ? targets + first : staging, length, before, manner);
      if (!targets) scatter(staging, length, out.from(first));
    }
  });
  const os::IeeeScope ieee;
  if (op.total) Line<Element>{*op.total}.set(0, total.high + total.low);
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
