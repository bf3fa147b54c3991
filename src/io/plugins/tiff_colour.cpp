// From a TIFF page's colour model to grey or RGB, with straight alpha as the last channel.
#include <algorithm>
#include <array>

#include "core/strided.hpp"
#include "io/bytes.hpp"
#include "io/plugins/tiff_page.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

/// Calls `change` with the samples of each pixel, as a span of their own type.
template <class Change>
void for_each_pixel(const View& pixels, const Change& change) {
  visit_real(pixels.dtype(), [&]<class T>(T) {
    const std::span<T> all = elements<T>(pixels);
    const std::size_t channels = pixels.shape()[2];
    for (std::size_t at = 0; at < all.size(); at += channels) change(all.subspan(at, channels));
  });
}

bool is_unsigned(const View& samples) { return name_of(samples.dtype()).starts_with('u'); }

void stretch_to_bytes(const View& samples, int bits, std::int64_t first_channel) {
  const int maximum = (1 << bits) - 1;
  const std::span<std::uint8_t> all = elements<std::uint8_t>(samples);
  const std::size_t channels = samples.shape()[2];
  for (std::size_t c = first_channel; c < channels; ++c) {
    for (std::size_t at = c; at < all.size(); at += channels) {
      all[at] = static_cast<std::uint8_t>((all[at] * 255 + maximum / 2) / maximum);
    }
  }
}

void invert_grey(const View& pixels, int bits) {
  const std::uint64_t white = ~std::uint64_t{0} >> (64 - std::max(bits, 8));
  for_each_pixel(pixels, [&]<class T>(std::span<T> pixel) {
    pixel[0] = static_cast<T>(static_cast<T>(white) - pixel[0]);
  });
}

View expand_palette(const TiffFile& file, const View& indices, int bits) {
  std::array<const std::uint16_t*, 3> maps{};
  if (!is_unsigned(indices) || bits > 16 || (bits > 8 && indices.shape()[2] > 1) ||
      !TIFFGetField(file.get(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2])) {
    fail_input("the palette is missing or of a kind that is not supported");
  }
  // Entries have 16 bits, but some old programs wrote 8.
  const bool wide = std::ranges::any_of(
      maps, [&](auto* map) { return *std::max_element(map, map + (1 << bits)) > 255; });
  View pixels = allocate(DType::u8, indices.shape().with(2, indices.shape()[2] + 2));
  std::uint8_t* out = elements<std::uint8_t>(pixels).data();
  for_each_pixel(indices, [&](auto pixel) {
    const auto index = static_cast<std::uint16_t>(+pixel[0]);
    for (const auto* map : maps) *out++ = map[index] >> (wide ? 8 : 0);
    for (const auto extra : pixel.subspan(1)) *out++ = static_cast<std::uint8_t>(extra);
  });
  return pixels;
}

/// Undoes the subsampling too.
View read_ycbcr(const TiffFile& file, PixelBudget& budget) {
  const auto height = file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0);
  const auto width = file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0);
  const View words = budget.allocate(DType::u32, height, width, 1);
  // Asking for the file's own orientation leaves the rows and columns as they are stored.
  const int stored = file.tag<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  file.require(TIFFReadRGBAImageOriented(file.get(), width, height,
                                         elements<std::uint32_t>(words).data(), stored, 1));
  reorder_bytes(words, std::endian::little);
  return dense_copy(
      {words.location(), DType::u8, {height, width, 3}, {words.strides()[0], 4, 1, 1}});
}

View read_colours(const TiffFile& file, PixelBudget& budget) {
  const int bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const int channels = file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  int model = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (model == PHOTOMETRIC_YCBCR &&
      file.tag<std::uint16_t>(TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
      file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) != PLANARCONFIG_SEPARATE) {
    file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    model = PHOTOMETRIC_RGB;
  }
  if (model == PHOTOMETRIC_YCBCR && bits == 8 && channels == 3) {
    return read_ycbcr(file, budget);
  }
  const bool is_cmyk = model == PHOTOMETRIC_SEPARATED && channels >= 4 &&
                       file.tag<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK;
  if (model > PHOTOMETRIC_MASK && !is_cmyk) {
    fail_input(
        "TIFF's colour model {} is not supported with {} channels of {} bits; save it as RGB",
        model, channels, bits);
  }
  View samples = read_tiff_samples(file, budget);
  if (bits < 8) stretch_to_bytes(samples, bits, model == PHOTOMETRIC_PALETTE ? 1 : 0);
  if (model == PHOTOMETRIC_PALETTE) return expand_palette(file, samples, bits);
  if (model == PHOTOMETRIC_MINISWHITE && is_unsigned(samples)) invert_grey(samples, bits);
  if (!is_cmyk) return samples;
  if (!is_unsigned(samples) || (bits > 8 && bits != 16)) {
    fail_input("CMYK is supported in unsigned samples of 8 and 16 bits only");
  }
  return cmyk_to_rgb(samples, false);
}

void find_alpha(const TiffFile& file, Picture& picture) {
  std::uint16_t count = 0;
  const std::uint16_t* first = nullptr;
  if (!TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &first)) return;
  const std::span kinds{first, count};
  const auto alpha = std::ranges::find_if(kinds, [](std::uint16_t kind) {
    return kind == EXTRASAMPLE_ASSOCALPHA || kind == EXTRASAMPLE_UNASSALPHA;
  });
  const std::int64_t from_end = kinds.end() - alpha;
  if (from_end == 0 || from_end >= picture.pixels.shape()[2]) return;
  picture.has_alpha = true;
  const bool premultiplied = *alpha == EXTRASAMPLE_ASSOCALPHA;
  if (from_end == 1 && !premultiplied) return;
  const double opaque = full_scale(picture.pixels.dtype());
  for_each_pixel(picture.pixels, [&]<class T>(std::span<T> pixel) {
    std::rotate(pixel.end() - from_end, pixel.end() - from_end + 1, pixel.end());
    if (!premultiplied || pixel.back() == 0) return;
    for (T& colour : pixel.first(pixel.size() - from_end)) {
      colour =
          saturate<T>(static_cast<double>(colour) * opaque / static_cast<double>(pixel.back()));
    }
  });
}

}  // namespace

Picture read_tiff_picture(const TiffFile& file, PixelBudget& budget) {
  if (file.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1) {
    fail_input("a page is a volume; save its slices as pages");
  }
  Picture picture{read_colours(file, budget)};
  find_alpha(file, picture);
  picture.orientation = file.tag<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  std::uint32_t size = 0;
  if (const std::byte* profile = nullptr;
      TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &size, &profile)) {
    picture.profile = copy_bytes(profile, size);
  }
  return picture;
}

}  // namespace heddle::io
