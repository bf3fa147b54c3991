// Seeded draws. HEDDLE_TEST_SEED changes them all.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

#include "support/devices.hpp"

namespace heddle::test {

/// Draws without the standard distributions, which differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint32_t seed)
      : engine_(seed * 2654435761U + setting("HEDDLE_TEST_SEED", 1)) {}

  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(engine_() % count); }
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24F;
  }
  /// From 0 to 1, with every bit of a double drawn.
  double fraction() {
    return (static_cast<double>(engine_()) * 0x1p-32 + static_cast<double>(engine_())) * 0x1p-32;
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace heddle::test
