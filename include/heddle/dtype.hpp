// Element types, as run-time values and as C++ types.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace heddle {

/// c64 and c128 are complex numbers of two f32 and two f64.
enum class DType : std::uint8_t { u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, c64, c128 };

constexpr bool is_complex(DType dtype) noexcept { return dtype >= DType::c64; }

template <class T>
concept ComplexElement = std::is_same_v<std::remove_cv_t<T>, std::complex<float>> ||
                         std::is_same_v<std::remove_cv_t<T>, std::complex<double>>;

template <class T>
concept Element =
    ComplexElement<T> ||
    (std::is_arithmetic_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool> && sizeof(T) <= 8);

/// The type of a floating-point number's real part.
template <class T>
using RealOf = decltype(std::real(T{}));

template <Element T>
inline constexpr DType dtype_of = [] {
  if (ComplexElement<T>) return sizeof(T) == 8 ? DType::c64 : DType::c128;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::f32 : DType::f64;
  const auto narrowest = std::is_signed_v<T> ? DType::i8 : DType::u8;
  return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}();

/// Calls `function` with a zero of the C++ type that `dtype` names.
template <class Function>
constexpr decltype(auto) visit_dtype(DType dtype, Function&& function) {
  switch (dtype) {
    case DType::u8: return function(std::uint8_t{});
    case DType::u16: return function(std::uint16_t{});
    case DType::u32: return function(std::uint32_t{});
    case DType::u64: return function(std::uint64_t{});
    case DType::i8: return function(std::int8_t{});
    case DType::i16: return function(std::int16_t{});
    case DType::i32: return function(std::int32_t{});
    case DType::i64: return function(std::int64_t{});
    case DType::f32: return function(float{});
    case DType::f64: return function(double{});
    case DType::c64: return function(std::complex<float>{});
    case DType::c128: break;
  }
  return function(std::complex<double>{});
}

/// Bytes in one element.
constexpr std::int64_t size_of(DType dtype) {
  constexpr std::uint8_t bytes[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16};
  return bytes[static_cast<int>(dtype)];
}

namespace detail {
[[noreturn]] void refuse_complex(DType dtype);
}

/// As visit_dtype, but throws InputError for a complex type.
template <class Function>
constexpr auto visit_real(DType dtype, Function&& function) {
  return visit_dtype(dtype, [&]<class T>(T zero) -> decltype(function(float{})) {
    if constexpr (ComplexElement<T>) {
      detail::refuse_complex(dtype);
    } else {
      return function(zero);
    }
  });
}

/// "u8", "f32" and so on.
std::string_view name_of(DType dtype) noexcept;

/// The inverse of name_of. Throws InputError for any other text.
DType parse_dtype(std::string_view name);

}  // namespace heddle
