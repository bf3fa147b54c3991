// Cutting an op into parts, for several devices or for one with little memory.
#pragma once

#include <functional>

#include "ops/op.hpp"
#include "ops/staging.hpp"

namespace heddle {

/// How many parts there can be at most: rows, elements, products or queries.
std::int64_t divisible_extent(const Op& op);

/// The op on `range` of that extent. For a reduction, a scan, a sort or bounds this gives only a
/// part of the answer, which the caller has to give a place and to combine with the others.
Op part_of(Op op, Rows range);

/// With copies of the inputs that one part could change before another has read them.
Op with_safe_inputs(Op op, const Stager& stager);

/// Calls `run` in order on products whose host arrays have at most `bytes` together, if a single
/// element allows that. The inputs must be safe.
void for_each_panel(const GemmOp& op, std::int64_t bytes,
                    const std::function<void(const GemmOp&)>& run);

/// The bytes of those of a product's arrays that are on the host.
std::int64_t host_bytes(const GemmOp& op);

}  // namespace heddle
