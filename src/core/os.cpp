#include "core/os.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <fstream>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "core/fail.hpp"

namespace heddle::os {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t non_ieee_bits = 0xe040;  // Flush to zero, rounding, denormals are zero.
std::uint64_t float_mode() { return _mm_getcsr(); }
void set_float_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t non_ieee_bits = 0x1c00000;  // Flush to zero, rounding.
std::uint64_t float_mode() {
  std::uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr std::uint64_t non_ieee_bits = 0;
std::uint64_t float_mode() { return 0; }
void set_float_mode(std::uint64_t) {}
#endif

// Resolved at load time, because a relative path would not survive a change of working folder.
const std::filesystem::path& library_folder() {
  static const auto* const folder = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&plugin_symbol), &library);
    std::error_code ignored;
    return new auto(std::filesystem::absolute(library.dli_fname, ignored).parent_path());
  }();
  return *folder;
}
[[maybe_unused]] const auto& folder_at_load = library_folder();

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

std::optional<std::int64_t> whole_number(const char* name, std::int64_t most) {
  const auto text = environment(name);
  if (!text) return std::nullopt;
  std::int64_t number = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, number).ptr != end || number < 1 || number > most)
    fail_input("{}: '{}' is not a whole number from 1 to {}", name, *text, most);
  return number;
}

void* plugin_symbol(std::string_view name, const char* symbol) {
  const auto path = library_folder() / "heddle" / fmt::format("{}.so", name);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    throw Error(fmt::format("this build of Heddle has no {} plug-in ({})", name, path.string()));
  }
  return library_symbol(path, symbol);
}

std::string plugin_problem(std::string_view name, const char* symbol) try {
  plugin_symbol(name, symbol);
  return {};
} catch (const Error& error) {
  return error.what();
}

void* library_symbol(const std::string& library, const char* symbol) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* address = handle ? dlsym(handle, symbol) : nullptr;
  if (!address) throw Error(dlerror());
  return address;
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (auto folder = environment("XDG_CACHE_HOME")) return *folder;
  if (auto home = environment("HOME")) return std::filesystem::path{*home} / ".cache";
  return std::nullopt;
}

void make_private_folder(const std::filesystem::path& folder) {
  std::filesystem::path reached;
  for (const auto& name : folder) mkdir((reached /= name).c_str(), S_IRWXU);
}

bool is_trusted(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::int64_t process_id() { return getpid(); }

std::string processor_name() {
  std::ifstream file{"/proc/cpuinfo"};
  for (std::string line; std::getline(file, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::int64_t physical_memory_bytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::int64_t cache_bytes(int level) {
  const std::int64_t bytes = sysconf(level == 2 ? _SC_LEVEL2_CACHE_SIZE : _SC_LEVEL3_CACHE_SIZE);
  if (bytes > 0) return bytes;
  return level == 2 ? 512 << 10 : 16 << 20;
}

static void advise_huge_pages(void* data, std::size_t bytes, int advice) noexcept {
  if (std::align(huge_page_bytes, huge_page_bytes, data, bytes))
    madvise(data, bytes / huge_page_bytes * huge_page_bytes, advice);
}

void prefer_huge_pages(void* data, std::size_t bytes) noexcept {
  advise_huge_pages(data, bytes, MADV_HUGEPAGE);
}

void offer_back(void* data, std::size_t bytes) noexcept {
  advise_huge_pages(data, bytes, MADV_FREE);
}

void fault_in(void* page) noexcept { madvise(page, 1, MADV_POPULATE_WRITE); }

void spin_hint() noexcept {
#if defined(__x86_64__)
  _mm_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

IeeeScope::IeeeScope() noexcept : saved_(float_mode()) {
  if (saved_ & non_ieee_bits) set_float_mode(saved_ & ~non_ieee_bits);
}

IeeeScope::~IeeeScope() {
  if (saved_ & non_ieee_bits) set_float_mode(saved_);
}

}  // namespace heddle::os
