// From which size on a device beats the CPU, by their profiles.
#pragma once

#include "placement/probes.hpp"
#include "placement/profile.hpp"

namespace heddle::placement {

struct Crossover {
  /// The size from which it wins at every size looked at. Nothing for never.
  std::optional<std::int64_t> size;
  /// The CPU's time over the device's, at the largest size.
  double speedup = 0;
};

struct Breakeven {
  Crossover host_data;
  Crossover resident_data;
};

/// Sizes are looked at up to four times the probe's largest, in elements. The device has started
/// and has its kernels.
Breakeven breakeven(const Probe& probe, const DeviceProfile& cpu, const DeviceProfile& device);

}  // namespace heddle::placement
