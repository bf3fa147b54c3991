#include "ops/gemm_op.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace heddle {
namespace {

constexpr std::array<std::string_view, 6> engine_names{"auto",   "native", "cblas",
                                                       "cublas", "tensor", "clblast"};

struct Extents {
  std::int64_t batch, rows, columns;
  Strides strides;
};

/// A view of one axis is a column.
Extents extents_of(const Shape& shape, Transpose transpose, const Strides& strides = {}) {
  const std::size_t row = shape.rank() == 3 ? 1 : 0;
  Extents found{row == 1 ? shape[0] : 1,
                shape[row],
                shape[row + 1],
                {strides[0], strides[row], strides[row + 1]}};
  if (found.batch == 1) found.strides[0] = 0;
  if (transpose != Transpose::none) {
    std::swap(found.rows, found.columns);
    std::swap(found.strides[1], found.strides[2]);
  }
  return found;
}

std::string describe(const Shape& shape, Transpose transpose) {
  return to_string(shape) + (transpose == Transpose::none ? "" : " before transposing");
}

std::complex<double> rounded(std::string_view op, std::string_view name, std::complex<double> value,
                             DType dtype) {
  if (!is_complex(dtype) && value.imag() != 0) {
    fail_input("{}: {} is complex, but the matrices are {}", op, name, name_of(dtype));
  }
  return visit_product_type(dtype,
                            [&]<class T>(T) { return std::complex<double>{scalar_as<T>(value)}; });
}

GemmOp make_product(const ConstView& a, const ConstView& b, const View& c,
                    const GemmOptions& options) {
  const bool is_gemv = b.shape().rank() == 1;
  const std::string_view op = is_gemv ? "gemv" : "gemm";
  const std::array names{is_gemv ? 'x' : 'B', is_gemv ? 'y' : 'C'};
  const DType dtype = a.dtype();
  if (dtype != DType::f32 && dtype != DType::f64 && !is_complex(dtype)) {
    fail_input("{}: the elements must be f32, f64, c64 or c128, not {}", op, name_of(dtype));
  }
  if (b.dtype() != dtype || c.dtype() != dtype) {
    fail_input("{}: A is {}, {} is {} and {} is {}; they must be of one type", op, name_of(dtype),
               names[0], name_of(b.dtype()), names[1], name_of(c.dtype()));
  }
  const Shape expected = product_shape(a.shape(), b.shape(), options);
  if (c.shape() != expected) {
    fail_input("{}: {} is {}, but the product is {}", op, names[1], to_string(c.shape()),
               to_string(expected));
  }
  const Extents left = extents_of(a.shape(), options.transpose_a, a.strides());
  const Extents right = extents_of(b.shape(), options.transpose_b, b.strides());
  const Extents result = extents_of(c.shape(), Transpose::none, c.strides());
  const std::int64_t batch = result.batch;
  require_writable(op, c);
  const std::complex<double> alpha = rounded(op, "alpha", options.alpha, dtype);
  const std::int64_t k = alpha == 0.0 ? 0 : left.columns;
  return {{a.location(), dtype, {batch, left.rows, k}, left.strides},
          {b.location(), dtype, {batch, k, right.columns}, right.strides},
          {c.location(), dtype, {batch, left.rows, right.columns}, result.strides},
          k == 0 ? 0 : alpha,
          rounded(op, "beta", options.beta, dtype),
          is_complex(dtype) && options.transpose_a == Transpose::conjugate,
          is_complex(dtype) && options.transpose_b == Transpose::conjugate,
          options.engine};
}

}  // namespace

std::string_view name_of(Engine engine) noexcept {
  return engine_names[static_cast<std::size_t>(engine)];
}

Engine parse_engine(std::string_view name) {
  const auto* found = std::ranges::find(engine_names, name);
  if (found == engine_names.end()) {
    fail_input("unknown engine '{}': use one of {}", name, fmt::join(engine_names, ", "));
  }
  return static_cast<Engine>(found - engine_names.begin());
}

std::string_view device_kind_for(Engine engine) noexcept {
  constexpr std::array<std::string_view, 6> kinds{"", "", "cpu", "cuda", "cuda", "opencl"};
  return kinds[static_cast<std::size_t>(engine)];
}

Strides detail::matrix_strides(const Shape& shape, Order order, std::int64_t leading, DType dtype) {
  const bool by_rows = order == Order::row_major;
  if (const std::int64_t least = shape[by_rows ? 1 : 0]; leading < least) {
    fail_input("matrix: the leading dimension is {}, but a {} has {} elements", leading,
               by_rows ? "row" : "column", least);
  }
  const std::int64_t element = size_of(dtype);
  return by_rows ? Strides{leading * element, element} : Strides{element, leading * element};
}

double GemmOp::work() const noexcept {
  const auto in_floats = static_cast<double>(size_of(dtype())) / (is_complex(dtype()) ? 2 : 4);
  // Each product of a batch has a fixed cost too.
  return static_cast<double>(output.shape().size()) * static_cast<double>(k()) * in_floats +
         static_cast<double>(a.bytes() + b.bytes() + output.bytes()) +
         500 * static_cast<double>(batch());
}

GemmOp GemmOp::transposed() const {
  return {b.transposed(), a.transposed(), output.transposed(), alpha,
          beta,           conjugate_b,    conjugate_a,         engine};
}

GemmOp GemmOp::item(std::int64_t index) const {
  return {a.slice(0, index, 1),
          b.slice(0, index, 1),
          output.slice(0, index, 1),
          alpha,
          beta,
          conjugate_a,
          conjugate_b,
          engine};
}

bool is_column_major(const ConstView& matrices) noexcept {
  const Shape& shape = matrices.shape();
  const Strides& strides = matrices.strides();
  return shape[1] > 1 && (shape[2] == 1 || std::abs(strides[1]) < std::abs(strides[2]));
}

Shape product_shape(const Shape& a, const Shape& b, const GemmOptions& options) {
  const bool is_gemv = b.rank() == 1;
  const auto refuse = [&](std::string_view problem) {
    fail_input("{}: {}: A is {} and {} is {}", is_gemv ? "gemv" : "gemm", problem,
               describe(a, options.transpose_a), is_gemv ? 'x' : 'B',
               describe(b, options.transpose_b));
  };
  const std::size_t rank = std::max(a.rank(), b.rank());
  if (a.rank() < 2 || b.rank() < 1 || rank > (is_gemv ? 2 : 3)) {
    refuse(is_gemv ? "a matrix has two axes" : "a matrix has two axes, and a batch three");
  }
  if (is_gemv && options.transpose_b != Transpose::none) refuse("a vector cannot be transposed");
  const Extents left = extents_of(a, options.transpose_a);
  const Extents right = extents_of(b, options.transpose_b);
  const std::int64_t batch = left.batch == 1 ? right.batch : left.batch;
  if (left.columns != right.rows || (right.batch != batch && right.batch != 1))
    refuse("the shapes do not fit");
  if (is_gemv) return {left.rows};
  return rank == 3 ? Shape{batch, left.rows, right.columns} : Shape{left.rows, right.columns};
}

GemmOp make_gemm(const ConstView& a, const ConstView& b, const View& c,
                 const GemmOptions& options) {
  if (b.shape().rank() == 1) fail_input("gemm: B has one axis; use gemv");
  return make_product(a, b, c, options);
}

GemmOp make_gemv(const ConstView& a, const ConstView& x, const View& y,
                 const GemmOptions& options) {
  if (x.shape().rank() != 1)
    fail_input("gemv: x is {}, but must have one axis", to_string(x.shape()));
  return make_product(a, x, y, options);
}

}  // namespace heddle
