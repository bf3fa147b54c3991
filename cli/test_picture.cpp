#include "test_picture.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace heddle::cli {
namespace {

using Colour = std::array<float, 3>;

constexpr float pi = std::numbers::pi_v<float>;
constexpr int thread_pitch = 48;
constexpr int thread_gap = 10;

Colour weave(std::int64_t x, std::int64_t y, float across) {
  const bool on_warp = x % thread_pitch >= thread_gap;
  const bool on_weft = y % thread_pitch >= thread_gap;
  const bool warp_on_top = (x / thread_pitch + y / thread_pitch) % 2 == 0;
  if (on_warp && (warp_on_top || !on_weft)) return {235, 150 + 80 * across, 90};
  if (on_weft) return {40 + 70 * across, 90, 170};
  return {15, 15, 25};
}

Colour hue(float angle) {
  const auto wave = [angle](float turn) { return 150 + 105 * std::cos(angle + 2 * pi * turn); };
  return {wave(0), wave(1.0f / 3), wave(2.0f / 3)};
}

// Rings that get finer outwards, so that the blur is seen to remove the finest.
Colour rings(float radius) {
  const float grey = 127.5f + 127.5f * std::cos(260 * radius * radius);
  return {grey, grey, grey};
}

}  // namespace

View draw_test_picture(std::int64_t height, std::int64_t width) {
  View picture = allocate(DType::u8, {height, width, 3});
  auto* sample = reinterpret_cast<std::uint8_t*>(picture.data());
  const auto unit = static_cast<float>(height) / 2;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      const float right = (static_cast<float>(x) - static_cast<float>(width) / 2) / unit;
      const float down = static_cast<float>(y) / unit - 1;
      const float radius = std::sqrt(right * right + down * down);
      Colour colour = weave(x, y, static_cast<float>(x) / static_cast<float>(width));
      if (radius < 0.8f) colour = radius < 0.6f ? rings(radius) : hue(std::atan2(down, right));
      for (const float value : colour) *sample++ = static_cast<std::uint8_t>(value);
    }
  }
  return picture;
}

}  // namespace heddle::cli
