// PNG through libpng.
#include <png.h>
#include <zlib.h>

#include <new>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/plugins/exif.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

// libpng wants a handler that does not return, and holds nothing that ~Session does not free.
[[noreturn]] void throw_error(png_structp, const char* message) { throw InputError(message); }

// Warnings are about metadata alone: damaged pixels are an error.
void ignore_warning(png_structp, const char*) {}

template <bool reading>
struct Session {
  Session() {
    if (!info) throw std::bad_alloc{};
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // A profile is carried over, not used, so libpng's opinion of it does not matter.
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_benign_errors(png, 1);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    reading ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info);
  }

  png_structp png = (reading ? png_create_read_struct : png_create_write_struct)(
      PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
};

void use_host_byte_order(png_structp png) {
  if (std::endian::native == std::endian::little) png_set_swap(png);
}

/// Finds a cut-off file before any decoding, and the frames that libpng would pass over.
void require_whole_still(std::string_view bytes) {
  constexpr std::size_t signature = 8;
  constexpr std::size_t framing = 12;
  std::string_view type;
  for (std::size_t at = signature; type != "IEND";) {
    const auto chunk = bytes_at(bytes, at, framing + number_at(bytes, at, 4, std::endian::big));
    type = chunk.substr(4, 4);
    if (type == "fdAT") fail_input("animated PNG is not supported; save it as WebP or TIFF");
    at += chunk.size();
  }
}

std::vector<Picture> decode(const View& file) {
  std::string_view unread = bytes_of(file);
  require_whole_still(unread);
  const Session<true> session;
  const auto& [png, info] = session;
  png_set_read_fn(png, &unread, [](png_structp reader, png_bytep target, std::size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(reader));
    rest.remove_prefix(bytes_at(rest, 0, size).copy(reinterpret_cast<char*>(target), size));
  });
  // By default a damaged tRNS or iCCP chunk is skipped, which would lose the alpha or the profile.
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  png_read_info(png, info);
  const std::int64_t height = png_get_image_height(png, info);
  const std::int64_t width = png_get_image_width(png, info);
  PixelBudget{}.spend(height, width, 4);
  png_set_expand(png);
  use_host_byte_order(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);

  const int channels = png_get_channels(png, info);
  const DType dtype = png_get_bit_depth(png, info) == 16 ? DType::u16 : DType::u8;
  Picture picture{allocate(dtype, {height, width, channels}), channels % 2 == 0};
  png_read_image(png, row_pointers(picture.pixels).data());
  png_read_end(png, info);

  png_bytep data = nullptr;
  png_uint_32 size = 0;
  png_charp name = nullptr;
  int compression = 0;
  if (png_get_iCCP(png, info, &name, &compression, &data, &size)) {
    picture.profile = copy_bytes(data, size);
  }
  if (png_get_eXIf_1(png, info, &size, &data)) picture.orientation = exif_orientation(data, size);
  return {picture};
}

void encode(std::span<const Picture> pictures, Output& output) {
  const Picture& picture = pictures.front();
  const Shape& shape = picture.pixels.shape();
  const Session<false> session;
  const auto& [png, info] = session;
  const auto write = [](png_structp writer, png_bytep data, std::size_t size) {
    static_cast<Output*>(png_get_io_ptr(writer))->write({reinterpret_cast<char*>(data), size});
  };
  png_set_write_fn(png, &output, write, [](png_structp) {});
  const int colour_type =
      (shape[2] >= 3 ? PNG_COLOR_MASK_COLOR : 0) | (shape[2] % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0);
  png_set_IHDR(png, info, static_cast<png_uint_32>(shape[1]), static_cast<png_uint_32>(shape[0]),
               static_cast<int>(8 * size_of(picture.pixels.dtype())), colour_type,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  if (!picture.profile.empty()) {
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                 reinterpret_cast<png_const_bytep>(picture.profile.data()),
                 static_cast<png_uint_32>(picture.profile.size()));
  }
  // Searching for matches gains little on filtered rows, and costs most of zlib's time.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_strategy(png, Z_RLE);
  png_set_compression_buffer_size(png, 1 << 16);
  png_write_info(png, info);
  use_host_byte_order(png);
  png_write_image(png, row_pointers(picture.pixels).data());
  png_write_end(png, nullptr);
}

}  // namespace

extern "C" const Codec heddle_codec{decode, encode};

}  // namespace heddle::io
