// Throwing Heddle's errors with a formatted message.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "heddle/error.hpp"

namespace heddle {

template <class... Args>
[[noreturn]] void fail_input(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_device(fmt::format_string<Args...> format, Args&&... args) {
  throw DeviceError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace heddle
