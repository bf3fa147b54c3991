// A filter on the CPU: tiles that fit the cache, shared among the threads.
#pragma once

#include "heddle/pipeline.hpp"
#include "heddle/view.hpp"

namespace heddle::cpu {

/// Less work than this (see work_of) is not worth a second thread.
inline constexpr double work_for_one_thread = 8e5;

/// The views are on the host and do not overlap.
void filter(const Pipeline& pipeline, const ConstView& input, const View& output);

}  // namespace heddle::cpu
