#include "heddle/warning.hpp"

#include <cstdio>
#include <mutex>
#include <string>

namespace heddle {
namespace {

struct Warnings {
  std::mutex mutex;
  std::function<void(std::string_view)> handler;
};

// Never destroyed, because queues may still drain while the program exits.
Warnings& warnings() {
  static auto* const instance = new Warnings;
  return *instance;
}

}  // namespace

void on_warning(std::function<void(std::string_view)> handler) {
  const std::scoped_lock lock{warnings().mutex};
  warnings().handler = std::move(handler);
}

void detail::warn(std::string_view message) {
  const std::scoped_lock lock{warnings().mutex};
  if (warnings().handler) return warnings().handler(message);
  std::fputs(("heddle: warning: " + std::string{message} + '\n').c_str(), stderr);
}

}  // namespace heddle
