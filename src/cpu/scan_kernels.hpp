// The SIMD loops of a scan, over contiguous elements, for the instruction set in use.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

namespace heddle::cpu {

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

  T high = 0;
  T low = 0;
};

struct ScanManner {
  bool inclusive;
  /// Writes past the cache.
  bool streamed;
  /// How many elements further on the input is fetched meanwhile.
  std::int64_t ahead;
};

template <class T>
struct ScanKernels {
  RunningSum<T> (*sum)(const T* in, std::int64_t count);
  /// `out` may be `in`.
  void (*scan)(const T* in, T* out, std::int64_t count, RunningSum<T> before, ScanManner manner);
};

template <class T>
const ScanKernels<T>& scan_kernels();

}  // namespace heddle::cpu
