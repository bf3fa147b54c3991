// A pass of one dense stencil that is too large to fuse. See kernels/wide.cl.
#pragma once

#include "gpu/pass.hpp"

namespace heddle::gpu {

/// See TileWork::cycles.
double wide_cycles(const Group& group, const Target& target);

Pass make_wide_pass(const Group& group, const Target& target);

}  // namespace heddle::gpu
