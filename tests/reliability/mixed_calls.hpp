// Small calls of every op, whose right results are known.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "heddle/heddle.hpp"

namespace heddle::test {

inline constexpr int kinds_of_call = 8;

/// Runs one on `queue`, waits, and says whether it was right. `home` holds any arrays. Each `value`
/// from 1 to 100 gives another result.
inline bool mixed_call_is_right(int kind, float value, Queue& queue, const Device& home) {
  constexpr std::int64_t side = 24, count = side * side;
  std::vector<float> numbers(2 * count, value), results(count, -1);
  // With gaps, so that no device can use it where it lies.
  const View x{numbers.data(), DType::f32, {count}, {8}};
  const View square{numbers.data(), DType::f32, {side, side}, {8 * side, 8}};
  const View out = view(results);
  const auto all_are = [&](float expected) {
    queue.wait();
    return std::ranges::count(results, expected) == count;
  };
  static const Pipeline sum_of_nine = Pipeline{}.correlate({3, 3, std::vector<float>(9, 1)});
  try {
    switch (kind) {
      case 0:
        filter(queue, sum_of_nine, square, out.reshape({side, side}));
        return all_are(9 * value);
      case 1: add(queue, x, x, out); return all_are(2 * value);
      case 2: return sum(queue, x) == count * value;
      case 3:
        gemm(queue, square, square, out.reshape({side, side}), {.engine = Engine::native});
        return all_are(side * value * value);
      case 4:
        numbers[100] = 0;
        sort(queue, x, out).wait();
        return std::exchange(results[0], value) == 0 && all_are(value);
      case 5: scan(queue, x, out).wait(); return results.back() == (count - 1) * value;
      case 6: {
        Array<float> a{home, {count}}, b{home, {count}};
        upload(queue, x, a);
        const Sequence twice = queue.record([&] {
          copy(queue, a, b);
          add(queue, a, b, a);
        });
        queue.replay(twice);
        queue.replay(twice);
        download(queue, a, out);
        return all_are(4 * value);
      }
      default: {
        HostArray<float> locked{home, {count}};
        Array<float> a{home, {count}};
        Queue other{home, {.timed = true}};
        const Event filled = fill(other, a, value);
        queue.wait_for(filled);
        download(queue, a, locked);
        copy(queue, locked, out);
        return all_are(value) && filled.seconds() >= 0;
      }
    }
  } catch (...) {
    // Earlier calls may still be using this function's memory.
    queue.wait();
    throw;
  }
}

}  // namespace heddle::test
