// Files that only save time: compiled kernels and the machine's profile. One that is missing,
// damaged, open to other users or cannot be written is no error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::cache {

/// HEDDLE_CACHE_DIR, else Heddle's part of the user's cache folder, if there is one.
std::optional<std::filesystem::path> folder();

/// What was written under this key in the subfolder `kind`.
std::optional<std::string> read(std::string_view kind, const std::string& key);

/// Gives the file, unless it could not be written. It appears whole or not at all, and
/// pushes the oldest out past HEDDLE_CACHE_SIZE.
std::optional<std::filesystem::path> write(std::string_view kind, const std::string& key,
                                           const std::string& content);

}  // namespace heddle::cache
