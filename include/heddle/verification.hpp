// The outcome of checking a result against the scalar reference.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

/// Of a complex element, `actual` and `expected` are the parts that differ more.
struct Mismatch {
  /// Along each axis of the result.
  std::vector<std::int64_t> index;
  double actual;
  double expected;
  /// The rounding error that this element is allowed.
  double bound;
};

struct Verification {
  std::int64_t samples = 0;
  /// How many were found outside their rounding bound.
  std::int64_t mismatches = 0;
  std::optional<Mismatch> first;

  [[nodiscard]] bool passed() const noexcept { return mismatches == 0; }
};

/// One line that says how the check went.
std::string to_string(const Verification& verification);

}  // namespace heddle
