// Small integer helpers.
#pragma once

#include <cstdint>

namespace heddle {

/// For `value >= 0` and `divisor > 0`.
constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// The remainder in [0, period), for negative values too. Values near that range need no division.
constexpr std::int64_t modulo(std::int64_t value, std::int64_t period) {
  if (value < 0) value += period;
  if (value >= 0 && value < period) return value;
  const std::int64_t remainder = value % period;
  return remainder < 0 ? remainder + period : remainder;
}

}  // namespace heddle
