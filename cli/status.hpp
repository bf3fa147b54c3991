// The program's exit statuses, and how a failure becomes one.
#pragma once

#include <cstdint>
#include <exception>
#include <new>

#include "core/fail.hpp"

namespace heddle::cli {

/// A run with several outcomes exits with the greatest.
enum class Status : std::uint8_t { done, results_differ, bad_input, device_failed };

inline Status status_of(const std::exception& error) {
  const bool is_device =
      dynamic_cast<const DeviceError*>(&error) || dynamic_cast<const std::bad_alloc*>(&error);
  return is_device ? Status::device_failed : Status::bad_input;
}

}  // namespace heddle::cli
