// Element-wise arithmetic and reductions on the CPU.
#pragma once

#include "ops/vector_op.hpp"

namespace heddle::cpu {

void map(const MapOp& op);
void reduce(const ReduceOp& op);

}  // namespace heddle::cpu
