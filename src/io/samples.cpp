#include "io/samples.hpp"

#include <algorithm>
#include <cstdint>

namespace heddle::io {
namespace {

float widen(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const std::uint32_t fraction = half & 1023;
  const std::uint32_t wide_exponent = exponent == 31 ? 255 : exponent + 127 - 15;
  const float magnitude = exponent == 0
                              ? static_cast<float>(fraction) * 0x1p-24f
                              : std::bit_cast<float>(wide_exponent << 23 | fraction << 13);
  return half >> 15 ? -magnitude : magnitude;
}

template <class T>
void remove_ink(const View& cmyk, bool inverted, const View& rgb) {
  constexpr std::uint32_t full = std::numeric_limits<T>::max();
  const std::uint32_t flip = inverted ? 0 : full;
  const std::int64_t channels = cmyk.shape()[2];
  const std::span<T> inks = elements<T>(cmyk);
  T* out = elements<T>(rgb).data();
  for (auto pixel = inks.begin(); pixel != inks.end(); pixel += channels) {
    for (int c = 0; c < 3; ++c) {
      *out++ = static_cast<T>(((pixel[c] ^ flip) * (pixel[3] ^ flip) + full / 2) / full);
    }
    out = std::copy(pixel + 4, pixel + channels, out);
  }
}

}  // namespace

std::vector<unsigned char*> row_pointers(const View& pixels) {
  std::vector<unsigned char*> rows(pixels.shape()[0]);
  for (std::int64_t y = 0; y < std::ssize(rows); ++y) {
    rows[y] = reinterpret_cast<unsigned char*>(pixels.data() + y * pixels.strides()[0]);
  }
  return rows;
}

void reorder_bytes(const View& samples, std::endian order) {
  if (order == std::endian::native) return;
  std::byte* const end = samples.data() + samples.bytes();
  visit_real(samples.dtype(), [&](auto zero) {
    for (std::byte* at = samples.data(); at != end; at += sizeof zero) {
      std::reverse(at, at + sizeof zero);
    }
  });
}

View widen_halves(const View& halves) {
  View floats = allocate(DType::f32, halves.shape());
  std::ranges::transform(elements<std::uint16_t>(halves), elements<float>(floats).begin(), widen);
  return floats;
}

View cmyk_to_rgb(const View& cmyk, bool inverted) {
  View rgb = allocate(cmyk.dtype(), cmyk.shape().with(2, cmyk.shape()[2] - 1));
  (cmyk.dtype() == DType::u8 ? remove_ink<std::uint8_t> : remove_ink<std::uint16_t>)(cmyk, inverted,
                                                                                     rgb);
  return rgb;
}

}  // namespace heddle::io
