#include "gpu/kernel_cache.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/cache.hpp"

namespace heddle::gpu {
namespace {

/// A line for the symbol and for each parameter, an empty one, then the binary.
std::string pack(const driver::UserBinary& compiled) {
  std::string text = compiled.symbol + '\n';
  for (const std::string& parameter : compiled.parameters) text += parameter + '\n';
  return text + '\n' + compiled.binary;
}

driver::UserBinary unpack(const std::string& text) {
  driver::UserBinary compiled;
  std::istringstream lines{text};
  std::getline(lines, compiled.symbol);
  for (std::string line; std::getline(lines, line) && !line.empty();)
    compiled.parameters.push_back(line);
  compiled.binary = text.substr(lines.tellg());
  return compiled;
}

}  // namespace

const driver::Kernel& KernelCache::get(const std::string& source, Trace* trace) {
  return *find(
              source, salt_.empty(), [&] { return context_.compile(salt_ + source); },
              [&](const std::string& binary) { return Loaded{context_.load(binary)}; }, trace)
              .kernel;
}

const KernelCache::Loaded& KernelCache::get(const std::string& source, const std::string& name,
                                            bool fuses) {
  // The key would not show a change in an included file.
  const bool stores = !source.contains("include");
  return find(
      fmt::format("{} {} {}\n{}", name.size(), name, fuses, source), stores,
      [&] { return pack(context_.compile(source, name, fuses)); },
      [&](const std::string& text) {
        const driver::UserBinary compiled = unpack(text);
        return Loaded{context_.load(compiled), compiled.parameters};
      },
      nullptr);
}

const KernelCache::Loaded& KernelCache::find(const std::string& key, bool stores,
                                             const std::function<std::string()>& compile,
                                             const std::function<Loaded(const std::string&)>& load,
                                             Trace* trace) {
  std::unique_lock map_lock{mutex_};
  auto& [mutex, loaded] = entries_[key];
  map_lock.unlock();
  const std::scoped_lock entry_lock{mutex};
  if (loaded.kernel) return loaded;
  const std::string file_key =
      fmt::format("{}\n{}\n{}", context_.traits().compiler, key.size(), key);
  if (const auto stored = stores ? cache::read("kernels", file_key) : std::nullopt) {
    try {
      return loaded = load(*stored);
    } catch (const DeviceError&) {
      // A driver may refuse a binary from before an update that kept its version number.
    }
  }
  time_on_host(trace, Phase::compile, [&, &loaded = loaded] {
    const std::string binary = compile();
    loaded = load(binary);
    if (stores) cache::write("kernels", file_key, binary);
  });
  return loaded;
}

}  // namespace heddle::gpu
