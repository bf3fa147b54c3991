// Cuts a plan into launches: steps stay fused until their halo costs more than a trip to memory.
#pragma once

#include <vector>

#include "gpu/pass.hpp"

namespace heddle::gpu {

/// Between two passes the image is f32, with rows padded to a multiple of four pixels.
std::vector<Pass> plan_passes(const FilterPlan& plan, Format input, Format output,
                              const Target& target);

}  // namespace heddle::gpu
