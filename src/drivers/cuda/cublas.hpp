// What the cublas plug-in exports. The card's context must be current during every call.
#pragma once

#include <cuda.h>

#include <array>
#include <memory>

#include "core/blas.hpp"

namespace heddle::cuda {

class Cublas {
 public:
  virtual ~Cublas() = default;
  /// Of A, B and C. Throws DeviceError with cuBLAS's reason.
  virtual void gemm(const BlasGemm& product, const std::array<CUdeviceptr, 3>& addresses) = 0;
};

}  // namespace heddle::cuda

extern "C" void heddle_open_cublas(CUstream stream, CUdeviceptr workspace,
                                   std::size_t workspace_bytes,
                                   std::unique_ptr<heddle::cuda::Cublas>& opened);
