// What each file format implements, in this library or in a plug-in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "heddle/view.hpp"
#include "io/disk.hpp"

namespace heddle::io {

/// A page as files store it.
struct Picture {
  /// Height x width x channels, or an array of any shape. Dense when given to an encoder.
  View pixels;
  /// Whether the last channel is alpha.
  bool has_alpha = false;
  std::vector<std::byte> profile = {};
  /// As in EXIF: 1 is upright.
  int orientation = 1;
};

/// A plug-in exports one as `heddle_codec`.
/// Both functions throw InputError with the cause alone; the caller adds the file's name.
struct Codec {
  /// `file` is the file's bytes, which the decoder may change and the pictures may go on using.
  std::vector<Picture> (*decode)(const View& file);
  /// Gets only pictures that the format can hold. Null where the format is only read.
  void (*encode)(std::span<const Picture> pictures, Output& output);
};

extern const Codec npy_codec, csv_codec, tsv_codec, txt_codec, matrix_market_codec;
extern const Codec pnm_codec, pbm_codec, pfm_codec, bmp_codec;

/// Counts the pixels that one file claims to have, before any memory is spent on them.
class PixelBudget {
 public:
  /// Throws InputError for an empty picture, or once the total is past the limit.
  void spend(std::int64_t height, std::int64_t width, std::int64_t channels);

  /// Spends, then allocates height x width x channels.
  View allocate(DType dtype, std::int64_t height, std::int64_t width, std::int64_t channels) {
    spend(height, width, channels);
    return heddle::allocate(dtype, {height, width, channels});
  }

 private:
  std::int64_t spent_ = 0;
};

}  // namespace heddle::io
