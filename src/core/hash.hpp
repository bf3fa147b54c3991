// A hash of whole numbers that is the same in every process.
#pragma once

#include <cstdint>

namespace heddle {

struct Hash {
  template <class Number>
  Hash& operator<<(Number number) noexcept {
    value = (value ^ value >> 32 ^ static_cast<std::uint64_t>(number)) * 0x9e3779b97f4a7c15;
    return *this;
  }

  std::uint64_t value = 1;
};

}  // namespace heddle
