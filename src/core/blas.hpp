// A batch of products in the terms of a BLAS library: row-major, with leading dimensions.
#pragma once

#include <complex>
#include <cstdint>

#include "heddle/gemm.hpp"

namespace heddle {

struct BlasGemm {
  /// In elements.
  struct Matrix {
    Transpose transpose;
    std::int64_t leading;
    std::int64_t batch_step;
  };

  DType dtype;
  std::int64_t batch, m, n, k;
  std::complex<double> alpha, beta;
  Matrix a, b, c;
};

}  // namespace heddle
