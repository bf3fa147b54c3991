#include "heddle/dtype.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.hpp"

namespace heddle {
namespace {
constexpr std::array<std::string_view, 12> names{"u8",  "u16", "u32", "u64", "i8",  "i16",
                                                 "i32", "i64", "f32", "f64", "c64", "c128"};
}

std::string_view name_of(DType dtype) noexcept { return names[std::to_underlying(dtype)]; }

void detail::refuse_complex(DType dtype) {
  fail_input("the elements must be real numbers, not {}", name_of(dtype));
}

DType parse_dtype(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail_input("unknown element type '{}': use one of {}", name, fmt::join(names, ", "));
  }
  return static_cast<DType>(found - names.begin());
}

}  // namespace heddle
