// Every call to the operating system or the processor that standard C++ lacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::os {

/// Unset and empty are alike.
std::optional<std::string> environment(const char* name);

/// A variable that holds a number from 1 to `most`. Throws InputError for any other value.
std::optional<std::int64_t> whole_number(const char* name, std::int64_t most);

/// The address of `symbol` in a shared library, which is never unloaded. Throws Error with the
/// loader's reason.
void* library_symbol(const std::string& library, const char* symbol);

/// Likewise in the plug-in `name`, which lies in `heddle/` beside this library.
void* plugin_symbol(std::string_view name, const char* symbol);

/// The loader's reason why plugin_symbol would throw. Empty if it would not.
std::string plugin_problem(std::string_view name, const char* symbol);

/// The folder in which this user's programs keep caches, if there is one.
std::optional<std::filesystem::path> user_cache_folder();

/// With its parents, each for this user alone. One that exists is left as it is.
void make_private_folder(const std::filesystem::path& folder);
/// Whether it is this user's or the administrator's, and nobody else may write to it.
bool is_trusted(const std::filesystem::path& path);

std::int64_t process_id();
std::string processor_name();
std::int64_t physical_memory_bytes();
/// The size of the level 2 or 3 cache, or a common one where the system does not say.
std::int64_t cache_bytes(int level);

inline constexpr std::int64_t huge_page_bytes = 2 << 20;

/// A hint that saves most page faults on the first touch of a large allocation.
void prefer_huge_pages(void* data, std::size_t bytes) noexcept;

/// Lets the system take these pages back whenever it is short of memory, after which they read as
/// zeros. Until then they can be used again without a fault.
void offer_back(void* data, std::size_t bytes) noexcept;

/// A hint to take now the fault that a write to this page would. Its contents stay as they are.
void fault_in(void* page) noexcept;

/// Tells the processor that this thread is polling.
void spin_hint() noexcept;

/// Rounds to nearest and keeps subnormals on this thread, whatever mode the program has set.
class IeeeScope {
 public:
  IeeeScope() noexcept;
  IeeeScope(const IeeeScope&) = delete;
  IeeeScope& operator=(const IeeeScope&) = delete;
  ~IeeeScope();

 private:
  std::uint64_t saved_;
};

}  // namespace heddle::os
