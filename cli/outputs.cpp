#include "outputs.hpp"

#include <system_error>

#include "heddle/files.hpp"
#include "io/disk.hpp"
#include "status.hpp"

namespace heddle::cli {
namespace fs = std::filesystem;
namespace {

// A path that cannot be resolved cannot be opened either, which gives the better message.
fs::path resolved(const fs::path& file) try {
  return fs::weakly_canonical(fs::absolute(io::follow_links(file)));
} catch (const std::runtime_error&) {
  return file;
}

}  // namespace

void require_place_for(const fs::path& file) {
  if (file.empty()) fail_input("the name of an output is empty");
  std::error_code ignored;
  if (fs::is_directory(file, ignored)) fail_input("{}: is a folder", file.string());
  if (fs::is_other(file, ignored)) fail_input("{}: is a pipe or a device", file.string());
  if (file.has_parent_path() && !fs::is_directory(file.parent_path(), ignored)) {
    fail_input("{}: there is no folder {}", file.string(), file.parent_path().string());
  }
}

void require_format_for(const fs::path& file, std::optional<DType> type) try {
  require_writable(file, {Page{allocate(type.value_or(DType::u8), {1, 1}), {}, {}}});
} catch (const InputError& error) {
  throw InputError(with_type_flag(error));
}

std::string with_type_flag(const InputError& error) {
  constexpr std::string_view advice = "; make them ";
  std::string message = error.what();
  const std::size_t at = message.rfind(advice);
  return at == std::string::npos ? message : message.replace(at, advice.size(), "; use --type ");
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_input("{}: cannot make this folder: {}", folder.string(), error.message());
}

void Claims::add(const fs::path& file, const std::string& role) {
  roles_.emplace(resolved(file), role);
}

void Claims::add_output(const fs::path& file, const std::string& role) {
  const auto [earlier, is_new] = roles_.emplace(resolved(file), role);
  if (!is_new) fail_input("{}: {} would overwrite {}", file.string(), role, earlier->second);
}

}  // namespace heddle::cli
