// A filter on the CPU: tiles that fit the cache, shared among the threads.
#pragma once

#include "ops/op.hpp"

namespace heddle::cpu {

/// The views are on the host and do not overlap.
void filter(const FilterOp& op);

}  // namespace heddle::cpu
