// TIFF through libtiff.
#include <algorithm>

#include "io/bytes.hpp"
#include "io/plugins/tiff_page.hpp"

namespace heddle::io {
namespace {

/// ImageJ past 4 GB, and tifffile on request, store a whole stack behind the tags of one page.
bool describes_a_stack(const TiffFile& file) {
  const std::string_view description = file.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const auto says = [&](std::string_view text) { return description.contains(text); };
  return description.starts_with("ImageJ=") ? says("\nimages=") : says(R"("truncated": true)");
}

std::vector<Picture> decode(const View& bytes) {
  TiffFile file{bytes_of(bytes)};
  const bool stack = describes_a_stack(file);
  PixelBudget budget;
  std::vector<Picture> pictures{read_tiff_picture(file, budget)};
  while (!TIFFLastDirectory(file.get())) {
    file.require(TIFFReadDirectory(file.get()));
    pictures.push_back(read_tiff_picture(file, budget));
  }
  if (pictures.size() == 1 && stack && bytes.bytes() / 2 >= pictures[0].pixels.bytes()) {
    fail_input("a stack is stored behind a single page; save it as BigTIFF or OME-TIFF");
  }
  return pictures;
}

void write_page(const TiffFile& file, const Picture& picture) {
  const View& pixels = picture.pixels;
  const Shape& shape = pixels.shape();
  if (shape[2] > 65535) fail_input("TIFF cannot hold {} channels; write .npy", shape[2]);
  const int channels = static_cast<int>(shape[2]);
  const int colours = channels - picture.has_alpha < 3 ? 1 : 3;
  const char kind = name_of(pixels.dtype())[0];
  file.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(shape[0]));
  file.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(shape[1]));
  file.set(TIFFTAG_SAMPLESPERPIXEL, channels);
  file.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(pixels.dtype())));
  file.set(TIFFTAG_SAMPLEFORMAT, kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                                 : kind == 'i' ? SAMPLEFORMAT_INT
                                               : SAMPLEFORMAT_UINT);
  file.set(TIFFTAG_PHOTOMETRIC, colours == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  file.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  if (channels > colours) {
    std::vector<std::uint16_t> extras(channels - colours, EXTRASAMPLE_UNSPECIFIED);
    if (picture.has_alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;
    file.set(TIFFTAG_EXTRASAMPLES, channels - colours, extras.data());
  }
  if (!picture.profile.empty()) {
    file.set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(picture.profile.size()),
             picture.profile.data());
  }
  constexpr std::int64_t strip_bytes = 1 << 20;
  const auto rows = std::clamp<std::int64_t>(strip_bytes / pixels.strides()[0], 1, shape[0]);
  file.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows));
  for (std::int64_t y = 0; y < shape[0]; y += rows) {
    const View strip = pixels.slice(0, y, std::min(rows, shape[0] - y));
    file.require(TIFFWriteRawStrip(file.get(), static_cast<std::uint32_t>(y / rows), strip.data(),
                                   strip.bytes()) == strip.bytes());
  }
  file.require(TIFFWriteDirectory(file.get()));
}

void encode(std::span<const Picture> pictures, Output& output) {
  constexpr std::int64_t room_for_tags = 512;
  std::int64_t bytes = 0;
  for (const Picture& picture : pictures) {
    bytes += picture.pixels.bytes() + std::ssize(picture.profile) + room_for_tags;
  }
  const TiffFile file{output.draft(), bytes > 4'000'000'000};
  for (const Picture& picture : pictures) write_page(file, picture);
}

}  // namespace

extern "C" const Codec heddle_codec{decode, encode};

}  // namespace heddle::io
