// The library's version.
#pragma once

#include <string_view>

namespace heddle {

/// "MAJOR.MINOR.PATCH" of the library that is loaded.
std::string_view version() noexcept;

}  // namespace heddle
