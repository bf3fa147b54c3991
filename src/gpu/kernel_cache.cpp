#include "gpu/kernel_cache.hpp"

#include <fmt/format.h>

#include "core/cache.hpp"

namespace heddle::gpu {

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
  if (!salt_.empty()) return context_.load(context_.compile(salt_ + source));
  const std::string key =
      fmt::format("{}\n{}\n{}", context_.traits().compiler, source.size(), source);
  if (const auto stored = cache::read("kernels", key)) {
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
    cache::write("kernels", key, binary);
  });
  return kernel;
}

}  // namespace heddle::gpu
