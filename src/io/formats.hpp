// The table of file formats: how each is recognised, what it can hold, and where its codec is.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heddle/files.hpp"
#include "io/codec.hpp"

namespace heddle::io {

struct Format {
  enum class Kind { image, array, text };

  std::string_view name;
  std::vector<std::string_view> extensions;
  Kind kind = Kind::image;
  /// Whether a file's bytes begin as this format's do. Null if only the extension can tell.
  bool (*recognises)(std::string_view bytes) = nullptr;
  /// Throws InputError if the codec is in a plug-in that cannot be loaded.
  const Codec& (*codec)();

  /// The element types and channel counts that it can hold. Empty means all.
  std::vector<DType> dtypes = {};
  std::vector<std::int64_t> channels = {};
  bool holds_alpha = false;
  bool holds_pages = false;
  bool holds_complex = false;
  std::int64_t max_side = std::numeric_limits<std::int32_t>::max();
};

/// The format that the extension names, in upper or lower case, or null.
const Format* format_named_by(const std::filesystem::path& path);

/// The format of a file's content, whatever its name. Throws InputError if there is none.
const Format& format_to_read(const std::filesystem::path& path, std::string_view bytes);

/// The format that the extension names. Throws InputError, saying what would serve instead, if it
/// cannot hold the pages.
const Format& format_to_write(const std::filesystem::path& path, std::span<const Page> pages);

}  // namespace heddle::io
