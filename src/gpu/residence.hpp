// Brings the host's arrays within a device's reach, whole, for one op that has no bands.
#pragma once

#include <functional>

#include "gpu/launcher.hpp"

namespace heddle::gpu {

/// Calls `run` once the op's views have been replaced by ones of device memory. Has finished with
/// the host's memory when it returns.
void run_resident(Backend& backend, const Launcher& launcher, Op& op,
                  const std::function<void()>& run);

}  // namespace heddle::gpu
