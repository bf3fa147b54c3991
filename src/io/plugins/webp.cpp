// WebP through libwebp.
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <memory>

#include "core/strided.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/picture.hpp"
#include "io/plugins/exif.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

template <auto release, class T>
auto owning(T* object) {
  return std::unique_ptr<T, decltype(release)>{object, release};
}

void require_intact(bool intact) {
  if (!intact) fail_input("the file is corrupt");
}

/// Empty if the file has no such chunk.
WebPData chunk_of(const WebPDemuxer* container, const char* name) {
  WebPChunkIterator found{};
  WebPDemuxGetChunk(container, name, 1, &found);
  const WebPData chunk = found.chunk;
  WebPDemuxReleaseChunkIterator(&found);
  return chunk;
}

View decode_still(const WebPData& data, const Shape& shape) {
  View pixels = allocate(DType::u8, shape);
  const auto decode_into = shape[2] == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  require_intact(decode_into(data.bytes, data.size, elements<std::uint8_t>(pixels).data(),
                             pixels.bytes(), static_cast<int>(shape[1] * shape[2])));
  return pixels;
}

/// Each frame as it is shown, drawn over those before it.
std::vector<View> decode_animation(const WebPData& data, const Shape& shape) {
  const auto decoder = owning<WebPAnimDecoderDelete>(WebPAnimDecoderNew(&data, nullptr));
  require_intact(decoder != nullptr);
  std::vector<View> frames;
  while (WebPAnimDecoderHasMoreFrames(decoder.get())) {
    std::uint8_t* canvas = nullptr;
    int time = 0;
    require_intact(WebPAnimDecoderGetNext(decoder.get(), &canvas, &time));
    frames.push_back(dense_copy(view(canvas, shape.with(2, 4)).slice(2, 0, shape[2])));
  }
  return frames;
}

std::vector<Picture> decode(const View& file) {
  if (number_at(bytes_of(file), 4, 4) > file.bytes() - 8) fail_truncated();
  const WebPData data{elements<std::uint8_t>(file).data(), bytes_of(file).size()};
  const auto container = owning<WebPDemuxDelete>(WebPDemux(&data));
  WebPBitstreamFeatures features{};
  require_intact(container && WebPGetFeatures(data.bytes, data.size, &features) == VP8_STATUS_OK);
  const Shape shape{features.height, features.width, features.has_alpha ? 4 : 3};
  PixelBudget budget;
  for (auto left = WebPDemuxGetI(container.get(), WEBP_FF_FRAME_COUNT); left > 0; --left) {
    budget.spend(shape[0], shape[1], shape[2]);
  }
  const WebPData profile = chunk_of(container.get(), "ICCP");
  const WebPData exif = chunk_of(container.get(), "EXIF");
  std::vector<Picture> pictures;
  for (const View& frame : features.has_animation ? decode_animation(data, shape)
                                                  : std::vector{decode_still(data, shape)}) {
    pictures.push_back({frame, shape[2] == 4, copy_bytes(profile.bytes, profile.size),
                        exif.size > 0 ? exif_orientation(exif.bytes, exif.size) : 1});
  }
  return pictures;
}

void import_pixels(const View& pixels, WebPPicture& target) {
  const Shape& shape = pixels.shape();
  target.use_argb = 1;
  target.height = static_cast<int>(shape[0]);
  target.width = static_cast<int>(shape[1]);
  if (!WebPPictureAlloc(&target)) throw std::bad_alloc{};
  // WebP has no grey, so a grey sample serves as red, green and blue.
  const std::int64_t channels = shape[2];
  const std::int64_t step = channels < 3 ? 0 : 1;
  const std::uint8_t* pixel = elements<std::uint8_t>(pixels).data();
  for (std::int64_t y = 0; y < shape[0]; ++y) {
    for (std::int64_t x = 0; x < shape[1]; ++x, pixel += channels) {
      const std::uint32_t alpha = channels % 2 == 0 ? pixel[channels - 1] : 255;
      target.argb[y * target.argb_stride + x] =
          alpha << 24 | pixel[0] << 16 | pixel[step] << 8 | pixel[2 * step];
    }
  }
}

void encode(std::span<const Picture> pictures, Output& output) {
  const Picture& picture = pictures.front();
  WebPConfig config;
  WebPPicture source;
  if (!WebPConfigInit(&config) || !WebPConfigLosslessPreset(&config, 0) ||
      !WebPPictureInit(&source)) {
    fail_input("this libwebp is not the one that Heddle was built with");
  }
  config.exact = 1;  // Keeps the colours of transparent pixels.
  const auto source_owner = owning<WebPPictureFree>(&source);
  import_pixels(picture.pixels, source);
  WebPMemoryWriter encoded;
  WebPMemoryWriterInit(&encoded);
  const auto encoded_owner = owning<WebPMemoryWriterClear>(&encoded);
  source.writer = WebPMemoryWrite;
  source.custom_ptr = &encoded;
  if (!WebPEncode(&config, &source)) {
    fail_input("libwebp failed with error {}", static_cast<int>(source.error_code));
  }

  const WebPData image{encoded.mem, encoded.size};
  const WebPData profile{reinterpret_cast<const std::uint8_t*>(picture.profile.data()),
                         picture.profile.size()};
  const auto container = owning<WebPMuxDelete>(WebPMuxCreate(&image, 0));
  WebPData whole{};
  if (!container ||
      (profile_fits(picture.profile, 3) &&
       WebPMuxSetChunk(container.get(), "ICCP", &profile, 0) != WEBP_MUX_OK) ||
      WebPMuxAssemble(container.get(), &whole) != WEBP_MUX_OK) {
    throw std::bad_alloc{};
  }
  const auto whole_owner = owning<WebPDataClear>(&whole);
  output.write({reinterpret_cast<const char*>(whole.bytes), whole.size});
}

}  // namespace

extern "C" const Codec heddle_codec{decode, encode};

}  // namespace heddle::io
