#include "gpu/residence.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/strided.hpp"

namespace heddle::gpu {

void run_resident(Backend& backend, const Launcher& launcher, View& output, bool reads_output,
                  std::span<ConstView* const> inputs, const std::function<void()>& run) {
  const View target = output;
  std::vector<ConstView> originals{target};
  for (const ConstView* input : inputs) originals.push_back(*input);
  // A driver may be lent each stretch of host memory only once.
  const auto lend = [&](const ConstView& view, bool writable) {
    const auto clashes = [&](const ConstView& other) {
      return may_overlap(view, other) && !is_same_view(view, other);
    };
    const bool alone = std::ranges::none_of(originals, clashes) &&
                       (!writable || std::ranges::none_of(originals.begin() + 1, originals.end(),
                                                          [&](const ConstView& other) {
                                                            return may_overlap(view, other);
                                                          }));
    return alone ? backend.wrap(view, writable) : std::nullopt;
  };
  bool lent = false;
  driver::Stream& stream = launcher.workspace.stream();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    ConstView& input = *inputs[i];
    if (!input.on_host()) continue;
    if (i > 0 && is_same_view(input, originals[i])) {
      input = *inputs[i - 1];
    } else if (const auto wrapped =
                   may_overlap(input, target) ? std::nullopt : lend(input, false)) {
      input = *wrapped;
      lent = true;
    } else {
      input = launcher.stager.copy_of(input);
    }
  }
  const auto wrapped = target.on_host() ? lend(target, true) : std::nullopt;
  if (target.on_host())
    output = wrapped ? *wrapped : allocate_like(target, launcher.stager.allocate);
  if (target.on_host() && !wrapped && reads_output) launcher.stager.transfer(target, output);
  try {
    run();
  } catch (...) {
    // The caller may free its memory once it has seen the error.
    if (lent || wrapped) stream.finish();
    throw;
  }
  if (wrapped) return stream.publish(buffer_of(output), target.bytes());
  if (target.on_host()) return launcher.stager.transfer(output, target);
  if (lent) stream.finish();
}

}  // namespace heddle::gpu
