// Sorts, scans and searches on the CPU. An input shares no element with an output, unless it is the
// same view as its own.
#pragma once

#include "ops/sort_op.hpp"

namespace heddle::cpu {

void sort(const SortOp& op);
void scan(const ScanOp& op);
void search(const SearchOp& op);

}  // namespace heddle::cpu
