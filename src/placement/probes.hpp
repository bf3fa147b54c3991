// The ops by which devices are measured, one for each task.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "placement/load.hpp"

namespace heddle::placement {

/// What the operands of a probe are cut from.
enum class Pool : std::uint8_t { numbers, bits, sorted_bits, output };

/// A dense array that starts after `skipped` others like it.
using Operands = std::function<View(Pool, DType, const Shape&, int skipped)>;

struct Probe {
  Task task;
  std::string_view name;
  std::string_view description;
  /// Whether its size is the side of a square, and not a count.
  bool square;
  /// The largest size to measure. Its operands take at most `pool_bytes` of each pool.
  std::int64_t largest;
  Op (*make)(std::int64_t size, const Operands& operands);

  /// The amount for one element or pixel.
  [[nodiscard]] double amount_each() const;
  /// The load's amount of this task.
  [[nodiscard]] double amount_in(const Load& load) const noexcept {
    return (load.traffic.task == task ? load.traffic : load.arithmetic).amount;
  }
};

inline constexpr std::int64_t pool_bytes = 128 << 20;
inline constexpr std::int64_t sorted_count = 1 << 20;

/// Those that matter most come first. The very first is the light filter.
std::span<const Probe> probes();

}  // namespace heddle::placement
