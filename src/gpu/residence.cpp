#include "gpu/residence.hpp"

#include <algorithm>
#include <optional>

#include "core/strided.hpp"

namespace heddle::gpu {

void run_resident(Backend& backend, const Launcher& launcher, Op& op,
                  const std::function<void()>& run) {
  const std::array views = views_of(op).all();
  if (is_resident(op)) return run();
  constexpr std::size_t outputs = 2;
  std::array<View, 4> host;
  std::array<bool, 4> lent{};
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i] && views[i]->on_host()) host[i] = as_writable(*views[i]);
  }
  const auto twin_of = [&](std::size_t i) {
    return i == outputs + 1 && is_same_view(host[i], host[i - 1]) &&
           host[i].dtype() == host[i - 1].dtype() && host[i].bytes() > 0;
  };
  const Stager& stager = launcher.stager;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!views[i] || !views[i]->on_host()) continue;
    // A driver may be lent each stretch of host memory only once.
    const auto sharers =
        std::ranges::count_if(host, [&](const View& other) { return may_overlap(host[i], other); });
    const auto wrapped = sharers == 1 + (i == outputs && twin_of(i + 1))
                             ? backend.wrap(host[i], i < outputs)
                             : std::nullopt;
    lent[i] = wrapped.has_value();
    if (lent[i] && i < outputs) launcher.workspace.writes_to_host = true;
    if (wrapped || twin_of(i)) {
      *views[i] = wrapped ? ConstView{*wrapped} : *views[i - 1];
    } else if (i >= outputs || reads_output(op)) {
      *views[i] = stager.copy_of(host[i]);
    } else {
      *views[i] = allocate_like(host[i], stager.allocate);
    }
  }
  driver::Stream& stream = launcher.workspace.stream();
  try {
    run();
  } catch (...) {
    // The caller may free its memory once it has seen the error.
    if (std::ranges::contains(lent, true)) stream.finish();
    throw;
  }
  if (std::ranges::contains(lent, true)) stream.finish();
  for (std::size_t i = 0; i < outputs; ++i) {
    if (host[i].bytes() > 0)
      lent[i] ? stream.publish(buffer_of(*views[i]), host[i].bytes())
              : stager.transfer(*views[i], host[i]);
  }
}

}  // namespace heddle::gpu
