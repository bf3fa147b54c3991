// A file is a checksum line, the whole key, then the content.
#include "core/cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/os.hpp"

namespace heddle::cache {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

/// A folder that the user has named may hold other things too.
bool is_ours(const fs::path& file) {
  const std::string stem = file.stem().string();
  return stem.size() == 16 && stem.find_first_not_of("0123456789abcdef") == std::string::npos &&
         file.extension().string().find_first_not_of(".-0123456789") == std::string::npos;
}

/// Removes what was used longest ago, drafts of killed processes included.
void trim(const fs::path& folder, std::uintmax_t most_bytes) {
  constexpr std::uintmax_t block_bytes = 4096;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  std::error_code failed;
  for (fs::directory_iterator entry{folder, failed}; entry != end(entry); entry.increment(failed)) {
    const std::uintmax_t bytes = entry->file_size(failed);
    if (!failed && is_ours(*entry))
      files.emplace_back(entry->last_write_time(failed), std::max(bytes, block_bytes), *entry);
  }
  std::ranges::sort(files, std::greater{});
  for (std::uintmax_t kept = 0; const auto& [time, bytes, path] : files) {
    if ((kept += bytes) > most_bytes) fs::remove(path, failed);
  }
}

}  // namespace

std::optional<fs::path> folder() {
  if (const auto chosen = os::environment("HEDDLE_CACHE_DIR")) return *chosen;
  if (const auto user = os::user_cache_folder()) return *user / "heddle";
  return std::nullopt;
}

std::optional<std::string> read(std::string_view kind, const std::string& key) {
  const auto root = folder();
  if (!root) return std::nullopt;
  const fs::path path = *root / kind / digest(key);
  // Whoever can write here can run code in this user's programs.
  if (!os::is_trusted(path.parent_path()) || !os::is_trusted(path)) return std::nullopt;
  std::ifstream file{path, std::ios::binary};
  std::string checksum;
  std::ostringstream rest;
  if (!std::getline(file, checksum) || !(rest << file.rdbuf())) return std::nullopt;
  const std::string content = std::move(rest).str();
  if (checksum != digest(content) || !content.starts_with(key)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return content.substr(key.size());
}

std::optional<fs::path> write(std::string_view kind, const std::string& key,
                              const std::string& content) {
  static std::atomic<int> serial{0};
  const auto root = folder();
  if (!root) return std::nullopt;
  fs::path path = *root / kind / digest(key);
  const auto most_mebibytes = os::whole_number("HEDDLE_CACHE_SIZE", 1 << 30).value_or(512);
  os::make_private_folder(path.parent_path());
  if (!os::is_trusted(path.parent_path())) return std::nullopt;
  std::error_code failed;
  const fs::path draft = fmt::format("{}.{}-{}", path.string(), os::process_id(), serial++);
  std::ofstream file{draft, std::ios::binary};
  fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write, failed);
  file << digest(key + content) << '\n' << key << content;
  file.close();
  if (file) fs::rename(draft, path, failed);
  if (!file || failed) {
    fs::remove(draft, failed);
    return std::nullopt;
  }
  trim(path.parent_path(), most_mebibytes << 20);
  return path;
}

}  // namespace heddle::cache
