// PNG and WebP through libvips. It is given bytes and a named loader, never a file name, so it can
// neither parse a name nor pick the loader of some other format.
#include <vips/vips.h>

#include <cstring>
#include <exception>
#include <memory>
#include <string>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/picture.hpp"

namespace heddle::io {
namespace {

struct Unref {
  void operator()(void* object) const noexcept { g_object_unref(object); }
};
template <class T>
using Owned = std::unique_ptr<T, Unref>;

void require(bool succeeded) {
  if (succeeded) return;
  const std::unique_ptr<char, decltype(&g_free)> log{vips_error_buffer_copy(), g_free};
  const std::string_view text = log.get();
  fail_input("libvips failed: {}", text.empty() ? "corrupt data" : text.substr(0, text.find('\n')));
}

void start_vips() {
  static const bool started = [] {
    if (vips_init("heddle") != 0) return false;
    vips_cache_set_max(0);
    vips_concurrency_set(1);
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](auto...) {}, nullptr);
    return true;
  }();
  require(started);
}

template <class Loader, class... Options>
std::vector<Picture> load(const View& file, Loader loader, Options... options) {
  start_vips();
  VipsImage* image = nullptr;
  require(loader(file.data(), file.bytes(), &image, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
                 VIPS_FAIL_ON_WARNING, options..., nullptr) == 0);
  const Owned<VipsImage> owner{image};
  const DType dtype = image->BandFmt == VIPS_FORMAT_USHORT ? DType::u16 : DType::u8;
  const View pixels = PixelBudget{}.allocate(dtype, image->Ysize, image->Xsize, image->Bands);
  const Owned<VipsImage> target{vips_image_new_from_memory(
      pixels.data(), pixels.bytes(), image->Xsize, image->Ysize, image->Bands, image->BandFmt)};
  require(target && vips_image_write(image, target.get()) == 0);

  Picture picture{.pixels = pixels, .has_alpha = image->Bands % 2 == 0};
  picture.orientation = vips_image_get_orientation(image);
  if (vips_image_get_typeof(image, VIPS_META_ICC_NAME)) {
    const void* data = nullptr;
    std::size_t size = 0;
    require(vips_image_get_blob(image, VIPS_META_ICC_NAME, &data, &size) == 0);
    picture.profile.assign(static_cast<const std::byte*>(data),
                           static_cast<const std::byte*>(data) + size);
  }
  // The frames of an animation come stacked in one tall image.
  std::vector<Picture> frames;
  const int height = vips_image_get_page_height(image);
  for (int y = 0; y < image->Ysize; y += height) {
    frames.emplace_back(picture).pixels = pixels.slice(0, y, height);
  }
  return frames;
}

template <class Saver, class... Options>
void save(const Picture& picture, Output& output, Saver saver, Options... options) {
  start_vips();
  const Shape& shape = picture.pixels.shape();
  const bool wide = picture.pixels.dtype() == DType::u16;
  const Owned<VipsImage> image{vips_image_new_from_memory(
      picture.pixels.data(), picture.pixels.bytes(), static_cast<int>(shape[1]),
      static_cast<int>(shape[0]), static_cast<int>(shape[2]),
      wide ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR)};
  require(image != nullptr);
  image->Type = shape[2] < 3 ? (wide ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W)
                             : (wide ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
  if (!picture.profile.empty()) {
    vips_image_set_blob_copy(image.get(), VIPS_META_ICC_NAME, picture.profile.data(),
                             picture.profile.size());
  }
  void* data = nullptr;
  std::size_t size = 0;
  require(saver(image.get(), &data, &size, options..., nullptr) == 0);
  const std::unique_ptr<void, decltype(&g_free)> owner{data, g_free};
  output.write({static_cast<const char*>(data), size});
}

std::vector<Picture> decode_png(const View& file) {
  // libvips stops at the last row, so it would miss a cut-off end, and all frames but the first.
  const std::string_view bytes = bytes_of(file);
  std::string_view type;
  for (std::size_t at = 8; type != "IEND";) {
    const auto chunk =
        bytes_at(bytes, at, 12 + std::size_t{number_at(bytes, at, 4, std::endian::big)});
    type = chunk.substr(4, 4);
    if (type == "IHDR") {
      PixelBudget{}.spend(number_at(chunk, 12, 4, std::endian::big),
                          number_at(chunk, 8, 4, std::endian::big), 1);
    }
    if (type == "fdAT")
      fail_input("animated PNG is not supported; save the frames as TIFF or WebP");
    at += chunk.size();
  }
  return load(file, vips_pngload_buffer);
}

std::vector<Picture> decode_webp(const View& file) {
  if (number_at(bytes_of(file), 4, 4) > file.bytes() - 8) fail_truncated();
  return load(file, vips_webpload_buffer, "n", -1);
}

void encode_png(std::span<const Picture> pictures, Output& output) {
  save(pictures.front(), output, vips_pngsave_buffer, "compression", 2, "filter",
       VIPS_FOREIGN_PNG_FILTER_UP);
}

void encode_webp(std::span<const Picture> pictures, Output& output) {
  Picture picture = pictures.front();
  if (!profile_fits(picture.profile, 3)) picture.profile.clear();  // WebP stores grey as RGB.
  save(picture, output, vips_webpsave_buffer, "lossless", TRUE, "effort", 1);
}

}  // namespace

extern "C" const Codec heddle_png_codec{decode_png, encode_png};
extern "C" const Codec heddle_webp_codec{decode_webp, encode_webp};

}  // namespace heddle::io
