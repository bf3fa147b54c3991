// Matrix products on device memory, and the engines that make them.
#pragma once

#include "gpu/launcher.hpp"
#include "ops/gemm_op.hpp"

namespace heddle::gpu {

/// Chooses the engine.
void run(const GemmOp& op, const Launcher& launcher);

// The rest takes aligned views. It is quickest if the output is row-major.

/// These mirror the structs in kernels/gemm_common.cl.
struct Operand {
  std::int64_t offset, item_step, line_step, step;
  std::int32_t packs, conjugate;
};
struct ProductArguments {
  explicit ProductArguments(const GemmOp& op);

  Operand a, b, c;
  std::int64_t batch, m, n, k;
  std::int64_t cuts = 1, depth, cut_step = 0;
  std::int32_t lane_bits = 0, lanes_adjacent = 0;
  Scalars scalars;
};

/// Heddle's portable kernels.
void multiply_natively(const GemmOp& op, const Launcher& launcher);
/// Makes only the tiles of 128 x 128 for which `marks` holds a byte that is not 0.
void multiply_marked_tiles(const GemmOp& op, const driver::Buffer& marks, const Launcher& launcher);

/// Whether tensor cores can make the product as accurately as SGEMM, as far as its shape tells.
bool suits_tensor_cores(const GemmOp& op, const Resources& device);
/// Whether they would also be quicker.
bool tensor_cores_pay(const GemmOp& op, const Resources& device);
/// False, with nothing done, if the device has no room for the halves.
bool multiply_on_tensor_cores(const GemmOp& op, const Launcher& launcher);

}  // namespace heddle::gpu
