#include "gpu/filter_kernels.hpp"

#include <algorithm>
#include <bit>

#include "gpu/filter_passes.hpp"

namespace heddle::gpu {

FilterKernels::FilterKernels(const FilterPlan& plan, const Situation& situation,
                             const DeviceInfo& device, const driver::Traits& traits,
                             KernelCache& cache, Trace* trace, const Overrides& overrides) {
  constexpr auto other_argument_bytes = static_cast<std::int64_t>(sizeof(FilterArguments) + 64);
  Target target{
      traits.dialect,
      device.local_memory_bytes,
      traits.unit_local_bytes,
      device.units,
      static_cast<int>(std::bit_floor(static_cast<unsigned>(device.max_group_size))),
      std::min((traits.max_argument_bytes - other_argument_bytes) / 4, max_argument_weights - 2),
      situation.size,
      overrides};
  // Only a compiled kernel tells how many threads its registers leave room for.
  for (; kernels.empty(); target.max_threads /= 2) {
    passes = plan_passes(plan, situation.input, situation.output, target);
    for (const Pass& pass : passes) {
      kernels.push_back(&cache.get(pass.source, trace));
      if (kernels.back()->max_threads() >= pass.threads || target.max_threads == 1) continue;
      kernels.clear();
      break;
    }
  }
}

}  // namespace heddle::gpu
