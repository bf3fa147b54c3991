// A filter on the CPU: tiles that fit the cache, shared among the threads.
#pragma once

#include "heddle/pipeline.hpp"
#include "heddle/view.hpp"

namespace heddle::cpu {

/// The views are on the host and do not overlap.
void filter(const Pipeline& pipeline, const ConstView& input, const View& output);

}  // namespace heddle::cpu
