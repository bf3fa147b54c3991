// A file is a checksum line, the whole key, then the content.
#include "core/cache.hpp"

#include <fmt/format.h>

#include <atomic>
#include <fstream>
#include <sstream>

#include "core/os.hpp"

namespace heddle::cache {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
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
  std::ifstream file{*root / kind / digest(key), std::ios::binary};
  std::string checksum;
  std::ostringstream rest;
  if (!std::getline(file, checksum) || !(rest << file.rdbuf())) return std::nullopt;
  const std::string content = std::move(rest).str();
  if (checksum != digest(content) || !content.starts_with(key)) return std::nullopt;
  return content.substr(key.size());
}

std::optional<fs::path> write(std::string_view kind, const std::string& key,
                              const std::string& content) {
  static std::atomic<int> serial{0};
  const auto root = folder();
  if (!root) return std::nullopt;
  fs::path path = *root / kind / digest(key);
  std::error_code failed;
  // Whoever can write here can run code in this user's programs.
  if (fs::create_directories(path.parent_path(), failed)) {
    fs::permissions(path.parent_path(), fs::perms::owner_all, failed);
  }
  const fs::path draft = fmt::format("{}.{}-{}", path.string(), os::process_id(), serial++);
  std::ofstream file{draft, std::ios::binary};
  file << digest(key + content) << '\n' << key << content;
  file.close();
  if (file) fs::rename(draft, path, failed);
  if (file && !failed) return path;
  fs::remove(draft, failed);
  return std::nullopt;
}

}  // namespace heddle::cache
