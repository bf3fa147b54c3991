// The compiled passes of every plan of one structure. They hold no weights, so plans share them.
#pragma once

#include <string>
#include <vector>

#include "gpu/kernel_cache.hpp"
#include "gpu/pass.hpp"

namespace heddle::gpu {

/// All but the plan that passes depend on, given their device.
struct Situation {
  Format input;
  Format output;
  SizeClass size;

  auto operator<=>(const Situation&) const = default;
};

struct FilterKernels {
  FilterKernels(const FilterPlan& plan, const Situation& situation, const DeviceInfo& device,
                const driver::Traits& traits, KernelCache& cache, Trace* trace,
                const Overrides& overrides = {});

  std::vector<Pass> passes;
  std::vector<const driver::Kernel*> kernels;
};

}  // namespace heddle::gpu
