// Matrix products on the CPU.
#pragma once

#include "ops/gemm_op.hpp"

namespace heddle::cpu {

/// The views are aligned, and the output is not empty and overlaps no input.
void gemm(const GemmOp& op);

/// The same through the system's BLAS. Throws DeviceError if there is none. `k` may be 0 only to
/// find that out.
void gemm_by_cblas(const GemmOp& op);

}  // namespace heddle::cpu
