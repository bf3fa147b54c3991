// Element-wise arithmetic and reductions on device memory.
#pragma once

#include "gpu/launcher.hpp"
#include "ops/vector_op.hpp"

namespace heddle::gpu {

void run(const MapOp& op, const Launcher& launcher);
void run(const ReduceOp& op, const Launcher& launcher);

}  // namespace heddle::gpu
