// The extents of an array, outermost axis first: an image is {height, width[, channels]}.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace heddle {

inline constexpr std::size_t max_rank = 4;

/// The distance in bytes between neighbours along each axis. May be negative.
using Strides = std::array<std::int64_t, max_rank>;

class Shape {
 public:
  /// No axes: one element.
  Shape() = default;
  /// Throws InputError for a negative extent, too many axes, or 2^58 elements and more.
  explicit Shape(std::span<const std::int64_t> extents);
  Shape(std::initializer_list<std::int64_t> extents)
      : Shape(std::span{extents.begin(), extents.size()}) {}

  [[nodiscard]] std::size_t rank() const noexcept { return rank_; }
  /// An axis past the rank has the extent 1, so `shape[2]` is the channel count of any image.
  [[nodiscard]] std::int64_t operator[](std::size_t axis) const noexcept { return extents_[axis]; }
  [[nodiscard]] std::span<const std::int64_t> extents() const noexcept {
    return {extents_.data(), rank_};
  }
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const noexcept {
    return extents_[0] * extents_[1] * extents_[2] * extents_[3];
  }
  /// This shape with another extent on one of its axes.
  [[nodiscard]] Shape with(std::size_t axis, std::int64_t extent) const;

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  std::array<std::int64_t, max_rank> extents_{1, 1, 1, 1};
  std::size_t rank_ = 0;
};

/// For example "480x640x3".
std::string to_string(const Shape& shape);

/// The strides of a row-major array without gaps.
inline Strides dense_strides(const Shape& shape, std::int64_t element_bytes) noexcept {
  const std::int64_t third = shape[3] * element_bytes;
  return {shape[1] * shape[2] * third, shape[2] * third, third, element_bytes};
}

}  // namespace heddle
