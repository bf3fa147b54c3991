// Element types, as run-time values and as C++ types.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace heddle {

enum class DType : std::uint8_t { u8, u16, u32, u64, i8, i16, i32, i64, f32, f64 };

template <class T>
concept Element =
    std::is_arithmetic_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool> && sizeof(T) <= 8;

template <Element T>
inline constexpr DType dtype_of = [] {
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
    case DType::f64: break;
  }
  return function(double{});
}

/// Bytes in one element.
constexpr std::int64_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto zero) { return std::int64_t{sizeof zero}; });
}

/// "u8", "f32" and so on.
std::string_view name_of(DType dtype) noexcept;

/// The inverse of name_of. Throws InputError for any other text.
DType parse_dtype(std::string_view name);

}  // namespace heddle
