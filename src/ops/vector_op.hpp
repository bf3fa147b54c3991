// Element-wise arithmetic and reductions as plain values.
#pragma once

#include <type_traits>

#include "heddle/vector.hpp"

namespace heddle {

/// The views are simplified together (see `simplify`).
struct MapOp {
  Elementwise kind;
  /// Already rounded to the element type.
  double alpha;
  ConstView x;
  ConstView y;
  View output;

  [[nodiscard]] double work() const noexcept { return 3 * static_cast<double>(x.bytes()); }
};

/// `y` is `x` again unless this is a dot. They are simplified together.
struct ReduceOp {
  Reduction kind;
  ConstView x;
  ConstView y;
  View output;

  [[nodiscard]] double work() const noexcept {
    return (kind == Reduction::dot ? 2 : 1) * static_cast<double>(x.bytes());
  }
};

/// These throw InputError unless the views fit the op and each other.
void validate_map(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out);
void validate_reduce(Reduction kind, const ConstView& x, const ConstView& y);
MapOp make_map(Elementwise kind, const ConstView& x, const ConstView& y, const View& out,
               double alpha);
ReduceOp make_reduce(Reduction kind, const ConstView& x, const ConstView& y, const View& result);

/// Devices add at most this many terms plainly. Such sums are then added with compensation, so the
/// error does not grow with the length.
inline constexpr int longest_plain_sum = 16;

/// A sum of squares that overflows, or lies below `least`, is taken again with the elements divided
/// or multiplied by `scale`.
template <class Real>
struct NormRange {
  static constexpr bool single = std::is_same_v<Real, float>;
  static constexpr Real least = single ? 0x1p-60 : 0x1p-500;
  static constexpr Real scale = single ? 0x1p86 : 0x1p600;
};

/// Calls `function` with a zero of f32 or f64.
template <class Function>
decltype(auto) visit_floating(DType dtype, const Function& function) {
  return dtype == DType::f32 ? function(float{}) : function(double{});
}

}  // namespace heddle
