// The SIMD loops of the vector ops, over contiguous elements, for the instruction set in use.
#pragma once

#include <cstdint>

#include "heddle/vector.hpp"

namespace heddle::cpu {

template <class T>
struct VectorKernels {
  /// `streamed` writes past the cache.
  void (*map)(Elementwise kind, T alpha, const T* x, const T* y, T* out, std::int64_t count,
              bool streamed);
  /// For a norm, the sum of the squares of the elements times `scale`.
  long double (*reduce)(Reduction kind, T scale, const T* x, const T* y, std::int64_t count);
  /// Does nothing but so many rounds of fused multiply-adds, and gives their number.
  double (*spin)(std::int64_t rounds);
};

template <class T>
const VectorKernels<T>& vector_kernels();

}  // namespace heddle::cpu
