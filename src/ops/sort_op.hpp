// Sorts, scans and searches as plain values.
#pragma once

#include <array>
#include <optional>

#include "heddle/scan.hpp"
#include "heddle/sort.hpp"

namespace heddle {

/// Turns a key's bits into its rank: an unsigned number that ascends as the sorted keys do.
/// kernels/keys.cl does the same.
struct KeyOrder {
  KeyOrder(DType dtype, const SortOptions& options);

  template <bool Floating, class Bits>
  [[nodiscard]] Bits rank(Bits bits) const noexcept {
    if constexpr (Floating) {
      constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
      constexpr auto infinity =
          static_cast<Bits>(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ff0000000000000);
      const Bits size = bits & ~sign;
      const Bits negative = Bits{0} - (bits >> (8 * sizeof(Bits) - 1));
      bits = size > infinity ? ~sign : (size ^ negative) - negative;
    }
    return (bits ^ static_cast<Bits>(flipped)) & static_cast<Bits>(counted);
  }

  std::uint64_t flipped;
  std::uint64_t counted;
};

constexpr bool is_floating(DType dtype) noexcept {
  return dtype == DType::f32 || dtype == DType::f64;
}

struct SortOp {
  ConstView keys;
  /// Without these, `sorted_values` gets the keys' indices.
  std::optional<ConstView> values;
  std::optional<View> sorted_keys;
  std::optional<View> sorted_values;
  SortOptions options;

  [[nodiscard]] std::int64_t count() const noexcept { return keys.shape()[0]; }
  [[nodiscard]] std::int64_t value_bytes() const noexcept {
    return sorted_values ? size_of(sorted_values->dtype()) : 0;
  }
  [[nodiscard]] double work() const noexcept {
    return 25 * static_cast<double>(keys.bytes() + count() * value_bytes());
  }
  /// Whether an output has elements of `input`, other than by being the same view as its own does.
  [[nodiscard]] bool is_spoilt(const ConstView& input) const noexcept;
};

/// A scan's sums may be off by so many roundings of the sum of their terms' magnitudes.
inline constexpr int scan_roundings = 128;

struct ScanOp {
  ConstView input;
  View output;
  std::optional<View> total;
  bool inclusive;

  [[nodiscard]] double work() const noexcept { return 16 * static_cast<double>(input.shape()[0]); }
};

struct SearchOp {
  enum class Kind : std::uint8_t { lower, upper, buckets };
  Kind kind;
  ConstView sorted;
  /// Absent for buckets.
  std::optional<ConstView> queries;
  /// 3 x N for buckets.
  View output;

  [[nodiscard]] std::int64_t count() const noexcept { return output.shape()[queries ? 0 : 1]; }
  [[nodiscard]] double work() const noexcept { return 500 * static_cast<double>(count()); }
};

std::string_view name_of(SearchOp::Kind kind) noexcept;

/// These return their op if its views fit it and each other, and throw InputError otherwise.
SortOp validated(SortOp op);
ScanOp validated(ScanOp op);
SearchOp validated(SearchOp op);

}  // namespace heddle
