// JPEG through libjpeg-turbo, which decodes straight into the picture's memory.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

// These need <cstdio> first, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/plugins/exif.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

constexpr int quality = 95;
constexpr int exif_marker = JPEG_APP0 + 1;
constexpr int profile_marker = JPEG_APP0 + 2;

// libjpeg wants a handler that does not return, and holds nothing that jpeg_destroy does not free.
[[noreturn]] void throw_error(j_common_ptr codec) {
  if (codec->err->msg_code == JWRN_JPEG_EOF) fail_truncated();
  char message[JMSG_LENGTH_MAX];
  codec->err->format_message(codec, message);
  throw InputError(message);
}

// After most warnings libjpeg makes up pixels. These few are quirks of cameras and editors.
void judge_message(j_common_ptr codec, int level) {
  if (level >= 0) return;
  switch (codec->err->msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL: return;
    case JWRN_EXTRANEOUS_DATA: {
      constexpr int max_padding = 16;
      const bool in_header = reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number == 0;
      if (in_header || codec->err->msg_parm.i[0] < max_padding) return;
    }
  }
  throw_error(codec);
}

template <class State>
struct Session : State {
  Session() : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = judge_message;
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  jpeg_error_mgr errors{};
};

struct Destination : jpeg_destination_mgr {
  explicit Destination(Output& file) : jpeg_destination_mgr{}, output(file) {
    init_destination = [](j_compress_ptr codec) { of(codec).flush(0); };
    empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      of(codec).flush(capacity);
      return TRUE;
    };
    term_destination = [](j_compress_ptr codec) {
      of(codec).flush(capacity - codec->dest->free_in_buffer);
    };
  }

  static Destination& of(j_compress_ptr codec) { return *static_cast<Destination*>(codec->dest); }

  void flush(std::size_t count) {
    output.write({buffer.data(), count});
    next_output_byte = reinterpret_cast<JOCTET*>(buffer.data());
    free_in_buffer = capacity;
  }

  static constexpr std::size_t capacity = 1 << 16;
  std::array<char, capacity> buffer;
  Output& output;
};

int orientation_of(const jpeg_decompress_struct& codec) {
  for (auto* marker = codec.marker_list; marker; marker = marker->next) {
    const std::string_view block{reinterpret_cast<char*>(marker->data), marker->data_length};
    if (block.starts_with(exif_signature)) return exif_orientation(block.data(), block.size());
  }
  return 1;
}

std::vector<std::byte> profile_of(jpeg_decompress_struct& codec) {
  JOCTET* data = nullptr;
  unsigned size = 0;
  if (!jpeg_read_icc_profile(&codec, &data, &size)) return {};
  const std::unique_ptr<JOCTET, decltype([](JOCTET* block) { std::free(block); })> owner{data};
  return copy_bytes(data, size);
}

std::vector<Picture> decode(const View& file) {
  Session<jpeg_decompress_struct> codec;
  jpeg_create_decompress(&codec);
  jpeg_mem_src(&codec, elements<JOCTET>(file).data(), file.bytes());
  for (const int marker : {exif_marker, profile_marker}) jpeg_save_markers(&codec, marker, 0xffff);
  jpeg_read_header(&codec, TRUE);
  Picture picture{.pixels = PixelBudget{}.allocate(DType::u8, codec.image_height, codec.image_width,
                                                   codec.num_components),
                  .profile = profile_of(codec),
                  .orientation = orientation_of(codec)};
  std::vector<JSAMPROW> rows = row_pointers(picture.pixels);
  jpeg_start_decompress(&codec);
  while (codec.output_scanline < codec.output_height) {
    jpeg_read_scanlines(&codec, &rows[codec.output_scanline],
                        codec.output_height - codec.output_scanline);
  }
  jpeg_finish_decompress(&codec);
  // Photoshop stores its inks inverted, and other writers follow it.
  if (codec.out_color_space == JCS_CMYK) picture.pixels = cmyk_to_rgb(picture.pixels, true);
  return {picture};
}

void encode(std::span<const Picture> pictures, Output& output) {
  const Picture& picture = pictures.front();
  const Shape& shape = picture.pixels.shape();
  Destination destination{output};
  Session<jpeg_compress_struct> codec;
  jpeg_create_compress(&codec);
  codec.dest = &destination;
  codec.image_height = static_cast<JDIMENSION>(shape[0]);
  codec.image_width = static_cast<JDIMENSION>(shape[1]);
  codec.input_components = static_cast<int>(shape[2]);
  codec.in_color_space = shape[2] == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, quality, TRUE);
  jpeg_start_compress(&codec, TRUE);
  if (!picture.profile.empty()) {
    jpeg_write_icc_profile(&codec, reinterpret_cast<const JOCTET*>(picture.profile.data()),
                           static_cast<unsigned>(picture.profile.size()));
  }
  jpeg_write_scanlines(&codec, row_pointers(picture.pixels).data(), codec.image_height);
  jpeg_finish_compress(&codec);
}

}  // namespace

extern "C" const Codec heddle_codec{decode, encode};

}  // namespace heddle::io
