// Reading Windows and OS/2 bitmaps. No small library serves: stb_image lacks the run-length kinds,
// and gdk-pixbuf accepts a truncated file.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

enum Compression : std::uint32_t { none = 0, rle8 = 1, rle4 = 2, masked = 3, alpha_masked = 6 };

constexpr std::size_t info_start = 14;

struct Header {
  explicit Header(std::string_view bytes) : info_size(number_at(bytes, info_start, 4)) {
    const auto field = [&](std::size_t at) { return number_at(bytes, at, 4); };
    const auto signed_field = [&](std::size_t at) -> std::int64_t {
      return static_cast<std::int32_t>(field(at));
    };
    const bool os2 = info_size == 12;
    if (!os2 && info_size < 40) fail_input("a header of {} bytes is not supported", info_size);
    width = os2 ? number_at(bytes, 18, 2) : signed_field(18);
    const std::int64_t rows = os2 ? number_at(bytes, 20, 2) : signed_field(22);
    height = std::abs(rows);
    top_down = rows < 0;
    bits = static_cast<int>(number_at(bytes, os2 ? 24 : 28, 2));
    compression = os2 ? none : field(30);
    palette_size = os2 ? 0 : field(46);
    palette_entry_bytes = os2 ? 3 : 4;
    data_start = field(10);
  }

  [[nodiscard]] std::int64_t row_bytes() const { return round_up(width * bits, 32) / 8; }

  std::uint32_t info_size, compression, palette_size, palette_entry_bytes, data_start;
  std::int64_t width, height;
  bool top_down;
  int bits;
};

/// Palette indices, a byte each. Pixels that the runs skip have the index 0.
View expand_runs(const Header& header, std::string_view data) {
  View indices = allocate(DType::u8, {header.height, header.width});
  const std::span<std::uint8_t> out = elements<std::uint8_t>(indices);
  std::int64_t x = 0, y = 0, filled = 0;
  const auto put = [&](std::uint32_t index) {
    if (y >= header.height) fail_input("the file is corrupt: a run lies outside the picture");
    if (x >= header.width) return;  // Some writers encode the rows' padding too.
    const std::int64_t at = y * header.width + x++;
    std::fill(out.begin() + filled, out.begin() + at, 0);
    out[at] = static_cast<std::uint8_t>(index);
    filled = at + 1;
  };
  for (std::size_t at = 0;;) {
    const std::uint32_t count = number_at(data, at++, 1);
    const std::uint32_t code = number_at(data, at++, 1);
    if (count > 0) {
      for (std::uint32_t i = 0; i < count; ++i) {
        put(packed_sample(&data[at - 1], i % (8 / header.bits), header.bits));
      }
    } else if (code == 0) {  // The end of a row.
      x = 0;
      ++y;
    } else if (code == 1) {  // The end of the picture.
      std::fill(out.begin() + filled, out.end(), 0);
      return indices;
    } else if (code == 2) {  // A jump.
      x += number_at(data, at++, 1);
      y += number_at(data, at++, 1);
    } else {
      const auto literal = bytes_at(data, at, round_up(code * header.bits, 16) / 8);
      for (std::uint32_t i = 0; i < code; ++i) put(packed_sample(literal.data(), i, header.bits));
      at += literal.size();
    }
  }
}

Picture read_indexed(const Header& header, std::string_view bytes, std::string_view data) {
  const std::size_t start = info_start + header.info_size;
  const std::size_t room = header.data_start - std::min<std::size_t>(start, header.data_start);
  const std::size_t count =
      std::min<std::size_t>(header.palette_size ? header.palette_size : 1u << header.bits,
                            room / header.palette_entry_bytes);
  std::vector<std::array<char, 3>> palette;
  bool grey = true;
  for (std::size_t i = 0; i < count; ++i) {
    const auto bgr = bytes_at(bytes, start + i * header.palette_entry_bytes, 3);
    palette.push_back({bgr[2], bgr[1], bgr[0]});
    grey = grey && bgr[0] == bgr[1] && bgr[1] == bgr[2];
  }
  const bool runs = header.compression != none;
  const View expanded = runs ? expand_runs(header, data) : View{};
  const std::int64_t step = runs ? header.width : header.row_bytes();
  const auto rows = runs ? bytes_of(expanded) : bytes_at(data, 0, step * header.height);
  const int channels = grey ? 1 : 3;
  const View pixels = allocate(DType::u8, {header.height, header.width, channels});
  char* out = elements<char>(pixels).data();
  for (std::int64_t y = 0; y < header.height; ++y) {
    for (std::int64_t x = 0; x < header.width; ++x) {
      const std::uint32_t index = packed_sample(&rows[y * step], x, runs ? 8 : header.bits);
      if (index >= count) fail_input("the file is corrupt: a pixel is not in the palette");
      for (int c = 0; c < channels; ++c) *out++ = palette[index][c];
    }
  }
  return {pixels};
}

/// The bits of red, green, blue and, if there is one, alpha.
std::vector<std::uint32_t> channel_masks(const Header& header, std::string_view bytes) {
  if (header.compression == none) {
    if (header.bits == 16) return {0x7c00, 0x3e0, 0x1f};
    return {0xff0000, 0xff00, 0xff};
  }
  const int count = header.compression == alpha_masked || header.info_size >= 56 ? 4 : 3;
  std::vector<std::uint32_t> masks;
  for (int i = 0; i < count; ++i) masks.push_back(number_at(bytes, 54 + 4 * i, 4));
  if (count == 4 && masks.back() == 0) masks.pop_back();
  return masks;
}

Picture read_direct(const Header& header, std::string_view bytes, std::string_view data) {
  const std::vector<std::uint32_t> masks = channel_masks(header, bytes);
  const std::int64_t step = header.row_bytes();
  const std::string_view rows = bytes_at(data, 0, step * header.height);
  const bool deep = std::ranges::any_of(masks, [](auto mask) { return std::popcount(mask) > 8; });
  const std::int64_t channels = std::ssize(masks);
  const View pixels =
      allocate(deep ? DType::u16 : DType::u8, {header.height, header.width, channels});
  const auto unpack = [&]<class T>(T* out) {
    constexpr std::uint64_t full = std::numeric_limits<T>::max();
    const int size = header.bits / 8;
    for (std::int64_t y = 0; y < header.height; ++y) {
      for (std::int64_t x = 0; x < header.width; ++x) {
        const std::uint32_t pixel = number_at(rows, y * step + x * size, size);
        for (const std::uint32_t mask : masks) {
          *out++ = static_cast<T>(mask ? (pixel & mask) * full / mask : 0);
        }
      }
    }
  };
  deep ? unpack(elements<std::uint16_t>(pixels).data())
       : unpack(elements<std::uint8_t>(pixels).data());
  return {pixels, channels == 4};
}

std::vector<std::byte> embedded_profile(const Header& header, std::string_view bytes) {
  if (header.info_size < 124 || bytes_at(bytes, 70, 4) != "DEBM") return {};
  const auto profile =
      bytes_at(bytes, info_start + number_at(bytes, 126, 4), number_at(bytes, 130, 4));
  return copy_bytes(profile.data(), profile.size());
}

std::vector<Picture> decode_bmp(const View& file) {
  const std::string_view bytes = bytes_of(file);
  const Header header{bytes};
  PixelBudget{}.spend(header.height, header.width, 4);
  if (header.data_start > bytes.size()) fail_truncated();
  const std::string_view data = bytes.substr(header.data_start);
  const auto is = [&](Compression compression, auto... bits) {
    return header.compression == compression && ((header.bits == bits) || ...);
  };
  Picture picture;
  if (is(none, 1, 2, 4, 8) || is(rle4, 4) || is(rle8, 8)) {
    picture = read_indexed(header, bytes, data);
  } else if (is(none, 16, 24, 32) || is(masked, 16, 24, 32) || is(alpha_masked, 16, 32)) {
    picture = read_direct(header, bytes, data);
  } else {
    fail_input("{} bits a pixel with compression {} are not supported", header.bits,
               header.compression);
  }
  picture.profile = embedded_profile(header, bytes);
  if (!header.top_down) picture.orientation = 4;
  return {picture};
}

}  // namespace

const Codec bmp_codec{decode_bmp, nullptr};

}  // namespace heddle::io
