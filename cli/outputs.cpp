#include "outputs.hpp"

#include <system_error>

#include "heddle/files.hpp"
#include "status.hpp"

namespace heddle::cli {
namespace fs = std::filesystem;
namespace {

// A path that cannot be resolved cannot be opened either, which gives the better message.
fs::path resolved(const fs::path& file) {
  std::error_code error;
  const fs::path result = fs::weakly_canonical(fs::absolute(file, error), error);
  return error ? file : result;
}

}  // namespace

void require_place_for(const fs::path& file) {
  if (file.empty()) refuse("the name of an output is empty");
  std::error_code ignored;
  if (fs::is_directory(file, ignored)) refuse("{}: is a folder", file.string());
  if (fs::is_other(file, ignored)) refuse("{}: is a pipe or a device", file.string());
  if (file.has_parent_path() && !fs::is_directory(file.parent_path(), ignored)) {
    refuse("{}: there is no folder {}", file.string(), file.parent_path().string());
  }
}

void require_format_for(const fs::path& file, std::optional<DType> type) {
  require_writable(file, {Page{allocate(type.value_or(DType::u8), {1, 1}), {}, {}}});
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse("{}: cannot make this folder: {}", folder.string(), error.message());
}

void Claims::add(const fs::path& file, const std::string& role) {
  roles_.emplace(resolved(file), role);
}

void Claims::add_output(const fs::path& file, const std::string& role) {
  const auto [earlier, is_new] = roles_.emplace(resolved(file), role);
  if (!is_new) refuse("{}: {} would overwrite {}", file.string(), role, earlier->second);
}

}  // namespace heddle::cli
