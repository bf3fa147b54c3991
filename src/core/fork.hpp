// What a forked child must leave alone. It has the parent's objects, but not the threads that serve
// them or hold their locks, so using or even destroying one could hang.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace heddle {

/// Tells whether the object that holds it was made before this process was forked.
class Origin {
 public:
  [[nodiscard]] bool inherited() const noexcept { return forks_then_ != forks_; }

 private:
  /// Changes only in a new child, which has one thread.
  static int forks_;
  int forks_then_ = forks_;
};

/// The one object of a type that has a member `origin`. Never destroyed. A forked child has its
/// own.
template <class Shared>
Shared& per_process() {
  static std::atomic<Shared*> current{nullptr};
  Shared* known = current;
  if (known && !known->origin.inherited()) return *known;
  auto made = std::make_unique<Shared>();
  return current.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

/// Takes what `owner` holds, and never destroys it.
template <class Owner>
void abandon(Owner& owner) {
  new Owner(std::exchange(owner, {}));
}

}  // namespace heddle
