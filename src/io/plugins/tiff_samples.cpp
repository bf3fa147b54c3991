// From strips or tiles, planar or interleaved and of any bit depth, to one dense array.
#include <algorithm>

#include "core/strided.hpp"
#include "io/bytes.hpp"
#include "io/plugins/tiff_page.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

DType element_type(int format, int bits) {
  const int width = std::max(8, static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits))));
  const bool whole = bits == width && bits <= 64;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  const auto named = [&](char kind) { return parse_dtype(fmt::format("{}{}", kind, width)); };
  if (is_unsigned && (whole || (bits > 0 && bits < 24))) return named('u');
  if (format == SAMPLEFORMAT_INT && whole) return named('i');
  if (format == SAMPLEFORMAT_IEEEFP && whole && bits >= 16) return named(bits == 16 ? 'u' : 'f');
  fail_input("{}-bit samples of TIFF's sample format {} are not supported", bits, format);
}

/// Copies the top left corner of a decoded strip or tile.
void place(const View& block, std::int64_t row_bytes, int bits, const View& target) {
  const Shape& shape = target.shape();
  const std::int64_t size = size_of(target.dtype());
  if (bits == 8 * size) {
    copy_strided(shape, size, block.data(), {row_bytes, shape[2] * size, size, size}, target.data(),
                 target.strides());
    return;
  }
  visit_real(target.dtype(), [&]<class T>(T) {
    for (std::int64_t y = 0; y < shape[0]; ++y) {
      const std::byte* packed = block.data() + y * row_bytes;
      std::byte* pixel = target.data() + y * target.strides()[0];
      for (std::int64_t x = 0; x < shape[1]; ++x, pixel += target.strides()[1]) {
        for (std::int64_t c = 0; c < shape[2]; ++c) {
          reinterpret_cast<T*>(pixel)[c] =
              static_cast<T>(packed_sample(packed, x * shape[2] + c, bits));
        }
      }
    }
  });
}

}  // namespace

View read_tiff_samples(const TiffFile& file, PixelBudget& budget) {
  TIFF* const tiff = file.get();
  const auto height = file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0);
  const auto width = file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0);
  const int channels = file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  const int bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const int format = file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const View samples = budget.allocate(element_type(format, bits), height, width, channels);

  const bool tiled = TIFFIsTiled(tiff);
  const bool planar = file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  const std::int64_t block_height = tiled
                                        ? file.tag(TIFFTAG_TILELENGTH, height)
                                        : std::min(height, file.tag(TIFFTAG_ROWSPERSTRIP, height));
  const std::int64_t block_width = tiled ? file.tag(TIFFTAG_TILEWIDTH, width) : width;
  const int block_channels = planar ? 1 : channels;
  PixelBudget{}.spend(block_height, block_width, block_channels);
  const std::int64_t row_bytes = (block_width * block_channels * bits + 7) / 8;
  const bool in_place =
      !tiled && block_channels == channels && bits == 8 * size_of(samples.dtype());
  const View block = in_place ? View{} : allocate(DType::u8, {block_height * row_bytes});

  std::uint32_t index = 0;
  for (int c = 0; c < channels; c += block_channels) {
    for (std::int64_t y = 0; y < height; y += block_height) {
      for (std::int64_t x = 0; x < width; x += block_width, ++index) {
        const View target = samples.slice(0, y, std::min(block_height, height - y))
                                .slice(1, x, std::min(block_width, width - x))
                                .slice(2, c, block_channels);
        const tmsize_t size = (tiled ? block_height : target.shape()[0]) * row_bytes;
        const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        // libtiff would take the file's header for the pixels of a block that was never written.
        if (TIFFGetStrileOffset(tiff, index) == 0) fail_input("a part of the picture is missing");
        file.require(read(tiff, index, (in_place ? target : block).data(), size) == size);
        if (!in_place) place(block, row_bytes, bits, target);
      }
    }
  }
  return format == SAMPLEFORMAT_IEEEFP && bits == 16 ? widen_halves(samples) : samples;
}

}  // namespace heddle::io
