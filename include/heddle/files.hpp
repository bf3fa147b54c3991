// Reading and writing image and array files. docs/files.md has the rules.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "heddle/view.hpp"

namespace heddle {

/// One picture or array, in host memory. The views may be strided.
struct Page {
  /// The colours of a picture (height x width for grey, else x channels), or the whole array.
  View samples;
  /// Height x width, in the type that the file had.
  std::optional<View> alpha;
  /// The ICC profile, if the file has one.
  std::vector<std::byte> profile;
};

/// Every page of a file, with samples in the file's own element type. Throws InputError.
std::vector<Page> read_file(const std::filesystem::path& path);

/// Writes the format that the extension names. The file appears whole or not at all. Throws
/// InputError if it cannot be written or the format cannot hold the pages.
void write_file(const std::filesystem::path& path, const std::vector<Page>& pages);

/// Likewise for files that belong together. None appears until all have been written out.
void write_files(const std::vector<std::pair<std::filesystem::path, std::vector<Page>>>& files);

/// Throws what write_file would if the format cannot hold such pages. Reads no sample.
void require_writable(const std::filesystem::path& path, const std::vector<Page>& pages);

/// Writes text as it is. The file appears whole or not at all. Throws InputError.
void write_text(const std::filesystem::path& path, std::string_view text);

/// Whether the extension is that of a format which read_file knows.
bool is_known_format(const std::filesystem::path& path);

/// Whether the extension is that of a text format, whose arrays always have two axes.
bool is_table(const std::filesystem::path& path);

/// A host view's values in another element type: rounded half to even, saturated, NaN as 0 in
/// integer types. Gives the view itself if it already has that type. Complex values have no real
/// type.
View convert(const View& samples, DType dtype);

}  // namespace heddle
