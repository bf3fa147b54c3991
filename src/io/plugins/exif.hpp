// The orientation in a block of EXIF data.
#pragma once

#include <libexif/exif-data.h>

#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace heddle::io {

inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// 1, upright, where the block does not say.
inline int exif_orientation(const void* data, std::size_t size) {
  // libexif needs the signature, which JPEG has and PNG and WebP leave out.
  std::string block{static_cast<const char*>(data), size};
  if (!block.starts_with(exif_signature)) block.insert(0, exif_signature);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif{
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()),
                              static_cast<unsigned>(block.size())),
      exif_data_unref};
  if (!exif) throw std::bad_alloc{};
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace heddle::io
