// Checks that refuse an impossible or destructive output before any work is done.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "heddle/dtype.hpp"
#include "heddle/error.hpp"

namespace heddle::cli {

/// Throws InputError if `file` is something else than a file, or lies in no folder.
void require_place_for(const std::filesystem::path& file);

/// Throws InputError unless the extension names a format that can be written, with this type.
void require_format_for(const std::filesystem::path& file, std::optional<DType> type);

/// A refusal of the samples' type, with the flag of `filter` that changes it.
std::string with_type_flag(const InputError& error);

/// Throws InputError unless the folder exists afterwards.
void make_folder(const std::filesystem::path& folder);

/// The files that one run reads and writes, however their paths are spelt or linked.
class Claims {
 public:
  /// `role` is such as "the trace".
  void add(const std::filesystem::path& file, const std::string& role);
  /// Likewise, but throws InputError if the file has a role already.
  void add_output(const std::filesystem::path& file, const std::string& role);

 private:
  std::map<std::filesystem::path, std::string> roles_;
};

}  // namespace heddle::cli
