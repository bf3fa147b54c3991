// Sorts, scans and searches on device memory.
#pragma once

#include "gpu/launcher.hpp"
#include "ops/sort_op.hpp"

namespace heddle::gpu {

void run(const SortOp& op, const Launcher& launcher);
void run(const ScanOp& op, const Launcher& launcher);
void run(const SearchOp& op, const Launcher& launcher);

}  // namespace heddle::gpu
