// Matrix products by the rules of BLAS, in f32, f64, c64 and c128.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

#include "heddle/event.hpp"
#include "heddle/queue.hpp"
#include "heddle/verification.hpp"
#include "heddle/view.hpp"

namespace heddle {

enum class Transpose : std::uint8_t { none, transpose, conjugate };

/// What computes a product. docs/linear-algebra.md says which device has which.
enum class Engine : std::uint8_t { automatic, native, cblas, cublas, tensor, clblast };

/// "auto", "native" and so on.
std::string_view name_of(Engine engine) noexcept;
/// The inverse of name_of. Throws InputError for any other text.
Engine parse_engine(std::string_view name);

struct GemmOptions {
  /// Both are rounded to the element type. If alpha is 0, A and B are not read.
  std::complex<double> alpha = 1;
  /// If it is 0, C is not read.
  std::complex<double> beta = 0;
  Transpose transpose_a = Transpose::none;
  Transpose transpose_b = Transpose::none;
  Engine engine = Engine::automatic;
};

/// C = alpha * op(A) * op(B) + beta * C. The views have one type and any strides, and may overlap.
/// A first of three axes counts a batch of products; an A or B without it serves them all.
Event gemm(Queue& queue, const ConstView& a, const ConstView& b, const View& c,
           const GemmOptions& options = {});

/// With the engine fixed at compile time.
template <Engine Chosen>
Event gemm(Queue& queue, const ConstView& a, const ConstView& b, const View& c,
           GemmOptions options = {}) {
  options.engine = Chosen;
  return gemm(queue, a, b, c, options);
}

/// y = alpha * op(A) * x + beta * y, where x and y have one axis.
Event gemv(Queue& queue, const ConstView& a, const ConstView& x, const View& y,
           const GemmOptions& options = {});

/// The shape of C, or of y if `b` has one axis. Throws InputError if the two do not fit.
Shape product_shape(const Shape& a, const Shape& b, const GemmOptions& options = {});

/// Checks a finished gemm, or a gemv if `b` has one axis. `c_before` is what C held before the
/// call, and is needed unless beta is 0. A large product takes quadratic time.
Verification verify(const ConstView& a, const ConstView& b, const ConstView& c,
                    const GemmOptions& options = {}, const ConstView& c_before = {});

enum class Order : std::uint8_t { row_major, column_major };

namespace detail {
Strides matrix_strides(const Shape& shape, Order order, std::int64_t leading, DType dtype);
}

/// A matrix as BLAS describes one: rows or columns start `leading` elements apart.
template <Element T>
ViewOf<T> matrix(T* data, std::int64_t rows, std::int64_t columns, Order order,
                 std::int64_t leading) {
  const Shape shape{rows, columns};
  return {data, dtype_of<T>, shape, detail::matrix_strides(shape, order, leading, dtype_of<T>)};
}

}  // namespace heddle
