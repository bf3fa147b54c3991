// What can be learnt about a GPU only by going round its ops.
#pragma once

#include "gpu/backend.hpp"

namespace heddle::gpu {

/// The time to compile the kernel of a small filter that no cache holds.
double measure_compile_seconds(Backend& backend);

/// Fused multiply-adds a second, in f32.
double measure_peak(Backend& backend);

}  // namespace heddle::gpu
