// Eigen's matrices, vectors, maps and blocks as views, with no copy. It needs none of Eigen's
// headers itself.
#pragma once

#include "heddle/view.hpp"

namespace heddle {

namespace detail {
/// An expression such as `a + b` has no memory, and a temporary matrix loses its own too soon.
template <class T, class Plain = std::remove_cvref_t<T>>
concept LastingEigenMemory = requires(T& dense) {
  dense.data() + dense.rowStride() + dense.colStride();
} && (std::is_lvalue_reference_v<T> || !std::is_same_v<Plain, typename Plain::PlainObject>);
}  // namespace detail

/// Rows x columns in either storage order, or one axis for a type that is a vector.
template <detail::LastingEigenMemory Dense>
  requires(!std::ranges::contiguous_range<Dense> || !std::ranges::borrowed_range<Dense>)
auto view(Dense&& dense) {
  using T = std::remove_pointer_t<decltype(dense.data())>;
  constexpr std::int64_t bytes = sizeof(T);
  if constexpr (std::remove_cvref_t<Dense>::IsVectorAtCompileTime) {
    return ViewOf<T>{dense.data(), dtype_of<T>, {dense.size()}, {dense.innerStride() * bytes}};
  } else {
    return ViewOf<T>{dense.data(),
                     dtype_of<T>,
                     {dense.rows(), dense.cols()},
                     {dense.rowStride() * bytes, dense.colStride() * bytes}};
  }
}

}  // namespace heddle
