// Compiled kernels, kept in memory for the process and on disk for the next one.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/driver.hpp"
#include "core/trace.hpp"

namespace heddle::gpu {

class KernelCache {
 public:
  /// With a `salt` to go before each source, it leaves the disk alone.
  explicit KernelCache(driver::Context& context, std::string salt = "")
      : context_(context), salt_(std::move(salt)) {}

  /// Lives as long as the cache. Threads that want one source wait for one compilation.
  const driver::Kernel& get(const std::string& source, Trace* trace);

 private:
  struct Entry {
    std::mutex mutex;
    std::unique_ptr<driver::Kernel> kernel;
  };

  std::unique_ptr<driver::Kernel> load_or_compile(const std::string& source, Trace* trace);

  driver::Context& context_;
  std::string salt_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace heddle::gpu
