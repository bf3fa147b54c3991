// Brings the host's arrays within a device's reach, whole, for one op that has no bands.
#pragma once

#include <functional>

#include "gpu/launcher.hpp"

namespace heddle::gpu {

/// Calls `run` once the views, the output first, have been replaced by ones of device memory.
/// `reads_output` brings its old values along. Has finished with the host's memory when it returns.
void run_resident(Backend& backend, const Launcher& launcher, View& output, bool reads_output,
                  std::span<ConstView* const> inputs, const std::function<void()>& run);

}  // namespace heddle::gpu
