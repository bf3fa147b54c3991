// The Netpbm formats P1 to P6, and PFM, which shares their header.
#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>

#include "core/arithmetic.hpp"
#include "core/strided.hpp"
#include "heddle/files.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

class Scanner {
 public:
  explicit Scanner(std::string_view bytes) : rest_(bytes) {}

  /// Skips white space and comments, and says whether anything is left.
  bool more() {
    while (!rest_.empty() && (is_space(rest_[0]) || rest_[0] == '#')) {
      take(rest_[0] == '#' ? std::min(rest_.find_first_of("\r\n"), rest_.size()) : 1);
    }
    return !rest_.empty();
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = bytes_at(rest_, 0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T number() {
    if (!more()) fail_truncated();
    T value{};
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail_input("the file is corrupt: a number is missing or too large");
    take(end - rest_.data());
    return value;
  }

  /// The bytes after the header's last separator, which programs on Windows may write as CR LF.
  std::string_view raster(std::size_t size) {
    take(rest_.starts_with("\r\n") && rest_.size() > size + 1 ? 2 : 1);
    return take(size);
  }

 private:
  std::string_view rest_;
};

void read_bitmap(Scanner& in, bool plain, const View& pixels) {
  const std::int64_t width = pixels.shape()[1];
  const std::int64_t row_bytes = ceil_div(width, 8);
  const std::string_view raster = plain ? "" : in.raster(row_bytes * pixels.shape()[0]);
  std::uint8_t* out = elements<std::uint8_t>(pixels).data();
  for (std::int64_t y = 0; y < pixels.shape()[0]; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      if (plain) in.more();
      const std::uint32_t ink =
          plain ? in.take(1)[0] - '0' : packed_sample(&raster[y * row_bytes], x, 1);
      if (ink > 1) fail_input("the file is corrupt: a pixel is neither 0 nor 1");
      *out++ = ink ? 0 : 255;
    }
  }
}

template <class T>
void read_integers(Scanner& in, bool plain, std::uint32_t maximum, const View& pixels) {
  constexpr std::uint32_t full = std::numeric_limits<T>::max();
  const auto checked = [&](std::uint32_t value) {
    if (value > maximum) fail_input("a sample of {} is above the stated {}", value, maximum);
    return static_cast<T>(value);
  };
  if (plain) {
    for (T& sample : elements<T>(pixels)) sample = checked(in.number<std::uint32_t>());
  } else {
    std::memcpy(pixels.data(), in.raster(pixels.bytes()).data(), pixels.bytes());
    reorder_bytes(pixels, std::endian::big);
  }
  if (maximum == full) return;
  std::vector<T> stretched(maximum + 1);
  for (std::uint32_t value = 0; value <= maximum; ++value) {
    stretched[value] = saturate<T>(static_cast<double>(value) / maximum * full);
  }
  for (T& sample : elements<T>(pixels)) sample = stretched[checked(sample)];
}

void read_floats(Scanner& in, const View& pixels) {
  const double scale = in.number<double>();
  if (!std::isnormal(scale)) fail_input("the header's scale, {}, gives no byte order", scale);
  const std::string_view raster = in.raster(pixels.bytes());
  const std::int64_t row_bytes = pixels.bytes() / pixels.shape()[0];
  for (std::int64_t done = 0; done < pixels.bytes(); done += row_bytes) {  // Bottom row first.
    std::memcpy(pixels.data() + pixels.bytes() - done - row_bytes, &raster[done], row_bytes);
  }
  reorder_bytes(pixels, scale < 0 ? std::endian::little : std::endian::big);
}

View read_image(Scanner& in, PixelBudget& budget) {
  const auto is_one_of = [kind = in.take(1) == "P" ? in.take(1)[0] : '?'](std::string_view kinds) {
    return kinds.contains(kind);
  };
  if (!is_one_of("123456Ff")) fail_input("there is more data than the header accounts for");
  const std::int64_t width = in.number<std::int64_t>();
  const std::int64_t height = in.number<std::int64_t>();
  const std::uint32_t maximum = is_one_of("2356") ? in.number<std::uint32_t>() : 1;
  if (maximum < 1 || maximum > 65535) fail_input("the stated maximum {} is not valid", maximum);
  const DType dtype = is_one_of("Ff") ? DType::f32 : maximum > 255 ? DType::u16 : DType::u8;
  View pixels = budget.allocate(dtype, height, width, is_one_of("36F") ? 3 : 1);
  const bool plain = is_one_of("123");
  if (is_one_of("14")) {
    read_bitmap(in, plain, pixels);
  } else if (dtype == DType::u8) {
    read_integers<std::uint8_t>(in, plain, maximum, pixels);
  } else if (dtype == DType::u16) {
    read_integers<std::uint16_t>(in, plain, maximum, pixels);
  } else {
    read_floats(in, pixels);
  }
  return pixels;
}

std::vector<Picture> decode_pnm(const View& file) {
  Scanner in{bytes_of(file)};
  PixelBudget budget;
  std::vector<Picture> pictures;
  do pictures.push_back({read_image(in, budget)});
  while (in.more());
  return pictures;
}

void write_header(char kind, const Shape& shape, Output& output) {
  output.write(fmt::format("P{}\n{} {}\n", kind, shape[1], shape[0]));
}

void encode_integers(std::span<const Picture> pictures, Output& output) {
  View pixels = pictures.front().pixels;
  write_header(pixels.shape()[2] == 1 ? '5' : '6', pixels.shape(), output);
  output.write(pixels.dtype() == DType::u8 ? "255\n" : "65535\n");
  if (pixels.dtype() == DType::u16) reorder_bytes(pixels = dense_copy(pixels), std::endian::big);
  output.write(bytes_of(pixels));
}

void encode_bitmap(std::span<const Picture> pictures, Output& output) {
  const View& pixels = pictures.front().pixels;
  const std::int64_t width = pixels.shape()[1];
  write_header('4', pixels.shape(), output);
  const std::uint8_t* sample = elements<std::uint8_t>(pixels).data();
  for (std::int64_t y = 0; y < pixels.shape()[0]; ++y) {
    std::string row(ceil_div(width, 8), '\0');
    for (std::int64_t x = 0; x < width; ++x, ++sample) {
      if (*sample % 255 != 0) fail_input("PBM holds only the values 0 and 255; write .pgm");
      if (*sample == 0) row[x / 8] |= static_cast<char>(0x80 >> x % 8);
    }
    output.write(row);
  }
}

void encode_floats(std::span<const Picture> pictures, Output& output) {
  const View pixels = convert(pictures.front().pixels, DType::f32);
  write_header(pixels.shape()[2] == 1 ? 'f' : 'F', pixels.shape(), output);
  output.write(std::endian::native == std::endian::little ? "-1.0\n" : "1.0\n");
  for (std::int64_t y = pixels.shape()[0]; y-- > 0;) output.write(bytes_of(pixels.slice(0, y, 1)));
}

}  // namespace

const Codec pnm_codec{decode_pnm, encode_integers};
const Codec pbm_codec{decode_pnm, encode_bitmap};
const Codec pfm_codec{decode_pnm, encode_floats};

}  // namespace heddle::io
