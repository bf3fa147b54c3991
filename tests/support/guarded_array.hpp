// An array inside a larger, poisoned block of memory, which shows stray reads and writes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "heddle/heddle.hpp"

namespace heddle::test {

enum class Layout : std::uint8_t {
  dense,
  /// Rows start on multiples of 16 bytes.
  aligned,
  /// Rows start on no particular boundary; on the host, not even the element's.
  skewed,
  upside_down,
  transposed,
  /// One plane a channel.
  planar,
};
inline constexpr int layout_count = 6;

class GuardedArray {
 public:
  /// In host memory unless a device is given.
  GuardedArray(DType dtype, const Shape& shape, Layout layout, const std::optional<Device>& device);
  /// With its first element `skew` bytes past a multiple of 16.
  GuardedArray(DType dtype, const Shape& shape, const Strides& strides, std::int64_t skew,
               const std::optional<Device>& device);

  [[nodiscard]] const View& view() const noexcept { return view_; }
  /// Sets the samples from a host view.
  void assign(const ConstView& samples);
  /// A dense host copy of the samples.
  [[nodiscard]] View samples() const;
  [[nodiscard]] bool guards_intact() const;

 private:
  [[nodiscard]] View within(const View& block) const;
  [[nodiscard]] View block_on_host() const;

  View block_;
  View view_;
};

/// Waits for a copy between any two views.
void copy_now(const ConstView& source, const View& target);

/// Of two dense host views. Any NaN equals any other.
bool same_bits(const ConstView& a, const ConstView& b);

}  // namespace heddle::test
