// One op on host data as several that run at the same time, and what joins their results.
#pragma once

#include <functional>
#include <span>

#include "ops/executor.hpp"

namespace heddle {

/// Runs one op on each device, and returns when all have ended.
using RunParts = std::function<void(std::span<const Op>)>;

/// The shares add up to 1, and are no more in number than divisible_extent(op).
void run_split(const Op& op, std::span<const double> shares, const RunParts& run_parts,
               Executor& cpu);

/// The same for a sort, by ranges of keys.
void split_sort(const SortOp& op, std::span<const double> shares, const RunParts& run_parts);

}  // namespace heddle
