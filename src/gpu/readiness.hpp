// Which kinds of op a device has run before, in this process or an earlier one, by kernel_key.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_set>

#include "ops/op.hpp"

namespace heddle::gpu {

/// Ops that agree in this mostly need the same kernels.
std::uint64_t kernel_key(const Op& op);

class Readiness {
 public:
  explicit Readiness(std::string device) : device_(std::move(device)) {}

  void note(std::uint64_t key);
  [[nodiscard]] bool is_loaded(std::uint64_t key);
  /// Reads a file, and needs no driver.
  [[nodiscard]] static bool is_cached(const std::string& device, std::uint64_t key);

 private:
  std::string device_;
  std::mutex mutex_;
  std::unordered_set<std::uint64_t> loaded_;
};

}  // namespace heddle::gpu
