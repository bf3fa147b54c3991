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
  struct Loaded {
    std::unique_ptr<driver::Kernel> kernel;
    /// As driver::UserBinary's.
    std::vector<std::string> parameters = {};
  };

  /// With a `salt` to go before each source, it leaves the disk alone.
  explicit KernelCache(driver::Context& context, std::string salt = "")
      : context_(context), salt_(std::move(salt)) {}

  /// Lives as long as the cache. Threads that want one source wait for one compilation.
  const driver::Kernel& get(const std::string& source, Trace* trace);
  /// Likewise for the kernel `name` of a user's source. See driver::Context::compile.
  const Loaded& get(const std::string& source, const std::string& name, bool fuses);

 private:
  struct Entry {
    std::mutex mutex;
    Loaded loaded;
  };

  const Loaded& find(const std::string& key, bool stores,
                     const std::function<std::string()>& compile,
                     const std::function<Loaded(const std::string&)>& load, Trace* trace);

  driver::Context& context_;
  std::string salt_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace heddle::gpu
