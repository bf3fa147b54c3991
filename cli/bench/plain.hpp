// The ops as they would be written without a library, on dense f32 host arrays.
#pragma once

#include "cases.hpp"

namespace heddle::cli::bench {

void plain_add(Technology technology, const Arrays& arrays);
void plain_gemv(Technology technology, const Arrays& arrays);
void plain_gemm(Technology technology, const Arrays& arrays);
/// With a square kernel, and zeros past the border.
void plain_correlation(Technology technology, const std::vector<float>& weights, int side,
                       const Arrays& arrays);

}  // namespace heddle::cli::bench
