// Invented profiles, which give "auto" a reason to leave the CPU.
#pragma once

#include "runtime/advisor.hpp"

namespace heddle::test {

/// By this the favourite takes no time but for transfers. The rates are in bytes a second.
inline placement::Profile misleading_profile(const Device& favourite, double link_rate,
                                             double cpu_rate) {
  using placement::Curve;
  using placement::Task;
  placement::Profile profile{{}, {"cuda", "opencl"}, true};
  for (const Device& present : devices()) {
    if (present.id() == "reference") continue;
    auto& invented = profile.devices.emplace_back(placement::estimate(present.info()));
    invented.start_seconds = invented.compile_seconds = invented.staging_seconds = 0;
    invented.curves.fill(
        Curve::line(0, present == favourite ? 1e15 : (invented.is_cpu() ? cpu_rate : 1e-9)));
    if (present != favourite) continue;
    invented.info.shares_host_memory = false;
    invented[Task::upload] = invented[Task::download] = Curve::line(0, link_rate);
  }
  return profile;
}

inline void favour(const Device& favourite, double link_rate, double cpu_rate = 1) {
  placement::Profile profile = misleading_profile(favourite, link_rate, cpu_rate);
  // So that one under OpenCL is not left out for being the card of CUDA.
  for (auto& invented : profile.devices) invented.info.hardware = invented.info.id;
  Advisor::instance().adopt(profile);
}

}  // namespace heddle::test
