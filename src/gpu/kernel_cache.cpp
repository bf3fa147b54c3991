// A cache file is a checksum line, the whole key, then the binary. A file that is missing, damaged
// or cannot be written only costs a compilation.
#include "gpu/kernel_cache.hpp"

#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/os.hpp"

namespace heddle::gpu {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

std::optional<fs::path> cache_folder() {
  if (const auto chosen = os::environment("HEDDLE_CACHE_DIR")) return fs::path{*chosen} / "kernels";
  if (const auto user = os::user_cache_folder()) return *user / "heddle" / "kernels";
  return std::nullopt;
}

std::optional<std::string> read_binary(const fs::path& path, const std::string& key) {
  std::ifstream file{path, std::ios::binary};
  std::string checksum;
  std::ostringstream rest;
  if (!std::getline(file, checksum) || !(rest << file.rdbuf())) return std::nullopt;
  const std::string content = std::move(rest).str();
  if (checksum != digest(content) || !content.starts_with(key)) return std::nullopt;
  return content.substr(key.size());
}

void write_binary(const fs::path& path, const std::string& key, const std::string& binary) {
  static std::atomic<int> serial{0};
  std::error_code failed;
  // Whoever can write here can run code in this user's programs.
  if (fs::create_directories(path.parent_path(), failed)) {
    fs::permissions(path.parent_path(), fs::perms::owner_all, failed);
  }
  const fs::path draft = fmt::format("{}.{}-{}", path.string(), os::process_id(), serial++);
  std::ofstream file{draft, std::ios::binary};
  file << digest(key + binary) << '\n' << key << binary;
  file.close();
  if (file) fs::rename(draft, path, failed);
  fs::remove(draft, failed);
}

}  // namespace

const driver::Kernel& KernelCache::get(const std::string& source, Trace* trace) {
  std::unique_lock map_lock{mutex_};
  Entry& entry = entries_[source];
  map_lock.unlock();
  const std::scoped_lock entry_lock{entry.mutex};
  if (!entry.kernel) entry.kernel = load_or_compile(source, trace);
  return *entry.kernel;
}

std::unique_ptr<driver::Kernel> KernelCache::load_or_compile(const std::string& source,
                                                             Trace* trace) {
  const std::string key =
      fmt::format("{}\n{}\n{}", context_.traits().compiler, source.size(), source);
  const auto folder = cache_folder();
  const fs::path path = folder.value_or("") / digest(key);
  if (const auto stored = folder ? read_binary(path, key) : std::nullopt) {
    try {
      return context_.load(*stored);
    } catch (const DeviceError&) {
      // A driver may refuse a binary from before an update that kept its version number.
    }
  }
  std::unique_ptr<driver::Kernel> kernel;
  time_on_host(trace, Phase::compile, [&] {
    const std::string binary = context_.compile(source);
    kernel = context_.load(binary);
    if (folder) write_binary(path, key, binary);
  });
  return kernel;
}

}  // namespace heddle::gpu
