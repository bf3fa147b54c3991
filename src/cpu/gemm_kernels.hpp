// The SIMD loops of a matrix product, for the instruction set in use.
#pragma once

#include <complex>
#include <cstdint>

#include "cpu/lookahead.hpp"

namespace heddle::cpu {

/// Steps count elements.
template <class T>
struct Matrix {
  T* data;
  std::int64_t row_step;
  std::int64_t column_step;

  [[nodiscard]] T* at(std::int64_t row, std::int64_t column) const noexcept {
    return data + row * row_step + column * column_step;
  }
  [[nodiscard]] Matrix from(std::int64_t row, std::int64_t column) const noexcept {
    return {at(row, column), row_step, column_step};
  }
  [[nodiscard]] Matrix transposed() const noexcept { return {data, column_step, row_step}; }
};

/// C = alpha * A * B + beta * C, where A is m x k.
template <class T>
struct Product {
  std::int64_t m, n, k;
  Matrix<const T> a, b;
  Matrix<T> c;
  T alpha, beta;
  bool conjugate_a, conjugate_b;
};

template <class T>
struct GemmKernels {
  /// The elements of C that stay in registers, and those in one vector.
  std::int64_t tile_rows, tile_columns, lanes;

  /// Makes a product of up to `tile_rows` rows. A tile's columns of B are adjacent, and
  /// `b.column_step` is the distance from one tile to the next.
  void (*row_of_tiles)(const Product<T>& product, Lookahead& lookahead);
  /// Makes a product of one column, in which A's rows and B's column are contiguous.
  void (*dots)(const Product<T>& product);
  /// Makes a product of one row, in which B's rows are contiguous.
  void (*axpys)(const Product<T>& product);

  /// These copy `count` columns of `k` rows into tiles of k x tile_columns, or k x tile_rows.
  void (*pack_b)(Matrix<const T> b, std::int64_t k, std::int64_t count, T* tiles);
  void (*pack_a)(Matrix<const T> a_transposed, std::int64_t k, std::int64_t count, T* tiles);
};

template <class T>
const GemmKernels<T>& gemm_kernels();

}  // namespace heddle::cpu
