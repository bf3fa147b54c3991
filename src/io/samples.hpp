// Conversions of stored samples that several formats share. The views are dense and aligned.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "heddle/view.hpp"

namespace heddle::io {

template <class T>
std::span<T> elements(const View& dense) {
  return {reinterpret_cast<T*>(dense.data()), static_cast<std::size_t>(dense.shape().size())};
}

/// Where each row starts, as codec libraries want it.
std::vector<unsigned char*> row_pointers(const View& pixels);

/// White, opaque or full ink: the largest value of an integer type, else 1.
inline double full_scale(DType dtype) {
  return visit_real(dtype, []<class T>(T) {
    return std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1.0;
  });
}

/// `value` in the type `To`: rounded half to even, saturated, NaN as 0 in integer types.
template <class To, class From>
To saturate(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_integral_v<From>) {
    if (std::cmp_less(value, Limits::min())) return Limits::min();
    return std::cmp_greater(value, Limits::max()) ? Limits::max() : static_cast<To>(value);
  } else {
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return std::isnan(value) ? To{} : static_cast<To>(std::rint(value));
  }
}

/// Turns samples from the byte order `order` into the host's, or back.
void reorder_bytes(const View& samples, std::endian order);

/// The f32 values of half-precision numbers that are given as u16.
View widen_halves(const View& halves);

/// RGB from u8 or u16 inks, without colour management. Channels after the fourth are kept.
/// In `inverted` samples, 0 is full ink.
View cmyk_to_rgb(const View& cmyk, bool inverted);

}  // namespace heddle::io
