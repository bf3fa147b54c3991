// What the references for vector ops and products share: wider numbers, and the judging of one.
#pragma once

#include <cmath>
#include <complex>
#include <cstring>
#include <limits>

#include "heddle/dtype.hpp"
#include "heddle/verification.hpp"

namespace heddle::reference {

/// The reference must round far less than the type that it judges.
template <class T>
struct Widen {
  using Real = std::conditional_t<sizeof(RealOf<T>) == 4, double, long double>;
  using Type = std::conditional_t<is_complex(dtype_of<T>), std::complex<Real>, Real>;
};
template <class T>
using Wide = typename Widen<T>::Type;
template <class T>
using WideReal = typename Widen<T>::Real;

template <class T>
inline constexpr WideReal<T> unit_roundoff = std::numeric_limits<RealOf<T>>::epsilon() / 2;
template <class T>
inline constexpr WideReal<T> smallest = std::numeric_limits<RealOf<T>>::denorm_min();

template <class T>
T load(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class Number>
bool is_finite(Number value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Neumaier's sum, because even a wide one drifts over billions of terms.
template <class T>
struct WideSum {
  void operator+=(Wide<T> term) {
    const Wide<T> next = sum + term;
    lost += std::abs(sum) >= std::abs(term) ? (sum - next) + term : (term - next) + sum;
    sum = next;
    if (std::isfinite(term)) magnitude += std::abs(term);
  }
  [[nodiscard]] Wide<T> value() const { return std::isfinite(sum) ? sum + lost : sum; }

  Wide<T> sum = 0, lost = 0;
  /// Of the finite terms.
  Wide<T> magnitude = 0;
};

/// A sum, and how far a device's may lie from it.
template <class T>
struct Expected {
  Wide<T> value;
  WideReal<T> bound;
  /// Some order of the sum overflows, so any result is right.
  bool may_overflow = false;

  [[nodiscard]] bool allows(T actual) const {
    if (may_overflow) return true;
    // How infinity and NaN mix in a complex product depends on the formula.
    if (is_complex(dtype_of<T>) && !is_finite(value)) return !is_finite(actual);
    if (std::isnan(std::real(value))) return std::isnan(std::real(actual));
    return actual == static_cast<T>(value) || std::abs(Wide<T>{actual} - value) <= bound;
  }
};

template <class T>
bool may_overflow(WideReal<T> magnitude) {
  return !(magnitude * (1 + 64 * unit_roundoff<T>) <= std::numeric_limits<RealOf<T>>::max());
}

/// Counts `actual` if it is wrong. `index()` says where it is.
template <class T, class Index>
void judge(Verification& verification, const Expected<T>& expected, T actual, const Index& index) {
  if (expected.allows(actual) || verification.mismatches++ > 0) return;
  const auto error = Wide<T>{actual} - expected.value;
  const bool imaginary = std::abs(std::imag(error)) > std::abs(std::real(error));
  const auto part = [&](auto value) {
    return static_cast<double>(imaginary ? std::imag(value) : std::real(value));
  };
  verification.first = {index(), part(actual), part(expected.value),
                        static_cast<double>(expected.bound)};
}

}  // namespace heddle::reference
