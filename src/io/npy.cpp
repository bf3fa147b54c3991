// NumPy's array files, as numpy.lib.format describes them.
#include <algorithm>
#include <charconv>
#include <string>

#include "core/arithmetic.hpp"
#include "core/strided.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// NumPy's name for a type, without the byte order: "u1", "f4" and so on.
std::string code_of(DType dtype) { return fmt::format("{}{}", name_of(dtype)[0], size_of(dtype)); }

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// The header from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at != header.npos) {
    header.remove_prefix(at + key.size());
    skip(header, "'\" :");
  }
  if (at == header.npos || header.empty()) fail_input("the header has no '{}'", key);
  return header;
}

DType stored_type(std::string_view code) {
  if (code == "b1") return DType::u8;
  if (code == "f2") return DType::u16;
  for (int i = 0; i <= static_cast<int>(DType::c128); ++i) {
    if (code == code_of(static_cast<DType>(i))) return static_cast<DType>(i);
  }
  const std::string_view what = code.starts_with('[')                            ? "records"
                                : code.starts_with('O')                          ? "Python objects"
                                : code.starts_with('f') || code.starts_with('c') ? "long doubles"
                                                                                 : "not numbers";
  fail_input("its elements are {}; save integers, or floats of up to 64 bits", what);
}

std::vector<std::int64_t> parse_extents(std::string_view text) {
  if (!text.starts_with('(')) fail_input("the header's shape is not a tuple");
  std::vector<std::int64_t> extents;
  for (skip(text, "( "); !text.starts_with(')'); skip(text, "L, ")) {  // Python 2 wrote 3L.
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), extents.emplace_back());
    if (error != std::errc{}) fail_input("the header's shape is not a tuple of sizes");
    text.remove_prefix(end - text.data());
  }
  return extents;
}

View from_fortran_order(const View& stored) {
  Strides strides{};
  std::int64_t step = size_of(stored.dtype());
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    strides[axis] = step;
    step *= stored.shape()[axis];
  }
  return dense_copy({stored.location(), stored.dtype(), stored.shape(), strides});
}

std::vector<Picture> decode_npy(const View& file) {
  const std::string_view bytes = bytes_of(file);
  const std::uint32_t version = number_at(bytes, magic.size(), 1);
  if (version < 1 || version > 3) fail_input("version {} of the format is not known", version);
  const std::size_t header_start = version == 1 ? 10 : 12;
  const auto header = bytes_at(bytes, header_start, number_at(bytes, 8, header_start - 8));

  std::string_view code = value_of(header, "descr");
  const auto order = code[0] == '>'   ? std::endian::big
                     : code[0] == '<' ? std::endian::little
                                      : std::endian::native;
  skip(code, "<>|=");
  code = code.substr(0, code.find_first_of("'\""));
  const DType dtype = stored_type(code);
  const Shape shape{parse_extents(value_of(header, "shape"))};

  const auto start = std::ssize(header) + static_cast<std::int64_t>(header_start);
  const std::int64_t size = shape.size() * size_of(dtype);
  const std::int64_t present = file.bytes() - start;
  if (present < size) fail_truncated();
  if (present > size)
    fail_input("{} bytes follow the array; save one array a file", present - size);

  // The array stays where it was read, unless an unpadded header leaves it unaligned.
  View data = file.slice(0, start, size);
  if (start % size_of(dtype) != 0) data = dense_copy(data);
  View array{data.location(), dtype, shape, dense_strides(shape, size_of(dtype))};
  // Each part of a complex number is in that order by itself.
  const DType word = dtype == DType::c64 ? DType::f32 : (dtype == DType::c128 ? DType::f64 : dtype);
  reorder_bytes({data.location(), word, {size / size_of(word)}, {size_of(word)}}, order);
  if (code == "f2") array = widen_halves(array);
  if (value_of(header, "fortran_order").starts_with("True")) array = from_fortran_order(array);
  return {{array}};
}

void encode_npy(std::span<const Picture> pictures, Output& output) {
  const View& first = pictures.front().pixels;
  for (const Picture& picture : pictures) {
    if (picture.pixels.shape() != first.shape() || picture.pixels.dtype() != first.dtype()) {
      fail_input("one array cannot hold pages of different shapes or types; write .tif");
    }
  }
  std::string extents = pictures.size() > 1 ? fmt::format("{}, ", pictures.size()) : "";
  for (const std::int64_t extent : first.shape().extents()) extents += fmt::format("{}, ", extent);
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   std::endian::native == std::endian::big ? '>' : '<',
                                   code_of(first.dtype()), extents);
  constexpr std::int64_t prefix = 10;
  const std::int64_t length = round_up(prefix + std::ssize(header) + 1, 64) - prefix;
  header.resize(length - 1, ' ');
  output.write(magic);
  output.write(std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)});
  output.write(header + '\n');
  for (const Picture& picture : pictures) output.write(bytes_of(picture.pixels));
}

}  // namespace

const Codec npy_codec{decode_npy, encode_npy};

}  // namespace heddle::io
