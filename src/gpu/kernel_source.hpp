// Putting a kernel's source together from the files in kernels/ and the definitions that shape it.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/driver.hpp"

namespace heddle::gpu {

/// The text of kernels/NAME.cl or NAME.cu, which the build embeds.
std::string_view kernel_file(std::string_view name);

class KernelSource {
 public:
  /// Starts with the portable dialect. `min_groups` should fit on one compute unit at a time.
  KernelSource(driver::Dialect dialect, int threads, int min_groups);
  /// And goes on with the prelude of Heddle's own kernels.
  KernelSource(driver::Dialect dialect, int threads, int min_groups, std::int64_t local_bytes);

  /// Replaces any earlier definition of the name.
  template <class Value>
  KernelSource& define(std::string_view name, const Value& value) {
    if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, bool>) {
      return define(name, static_cast<int>(value));
    } else {
      text_ +=
          fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name, value);
      return *this;
    }
  }

  KernelSource& include(std::string_view file);

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

 private:
  std::string text_;
};

}  // namespace heddle::gpu
