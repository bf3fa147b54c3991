// A batch of matrix products as a plain value. GEMV is the case of one column.
#pragma once

#include <complex>

#include "heddle/gemm.hpp"

namespace heddle {

/// Every view is batch x rows x columns, with transposition folded into its strides. A matrix that
/// serves the whole batch has the stride 0.
struct GemmOp {
  ConstView a;
  ConstView b;
  View output;
  /// Already rounded to the element type. If alpha is 0 so is k, and the reverse.
  std::complex<double> alpha;
  std::complex<double> beta;
  bool conjugate_a;
  bool conjugate_b;
  Engine engine;

  [[nodiscard]] std::int64_t batch() const noexcept { return output.shape()[0]; }
  [[nodiscard]] std::int64_t m() const noexcept { return output.shape()[1]; }
  [[nodiscard]] std::int64_t n() const noexcept { return output.shape()[2]; }
  [[nodiscard]] std::int64_t k() const noexcept { return a.shape()[2]; }
  [[nodiscard]] DType dtype() const noexcept { return output.dtype(); }
  /// See work_of.
  [[nodiscard]] double work() const noexcept;

  /// The same product, as C' = B' A'.
  [[nodiscard]] GemmOp transposed() const;
  /// One product of the batch.
  [[nodiscard]] GemmOp item(std::int64_t index) const;
};

/// These throw InputError unless the views fit each other.
GemmOp make_gemm(const ConstView& a, const ConstView& b, const View& c, const GemmOptions& options);
GemmOp make_gemv(const ConstView& a, const ConstView& x, const View& y, const GemmOptions& options);

/// Whether the elements of a column lie closer together than those of a row.
bool is_column_major(const ConstView& matrices) noexcept;

/// The kind of device that an engine needs: "cpu", "cuda" or "opencl". Empty if any will do.
std::string_view device_kind_for(Engine engine) noexcept;

/// Calls `function` with a zero of the product's element type.
template <class Function>
decltype(auto) visit_product_type(DType dtype, const Function& function) {
  if (dtype == DType::c64) return function(std::complex<float>{});
  if (dtype == DType::c128) return function(std::complex<double>{});
  return dtype == DType::f32 ? function(float{}) : function(double{});
}

/// Alpha or beta in the element type.
template <class T>
T scalar_as(std::complex<double> value) {
  if constexpr (is_complex(dtype_of<T>)) {
    return T{value};
  } else {
    return static_cast<T>(value.real());
  }
}

}  // namespace heddle
