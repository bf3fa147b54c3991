#include "cublas.hpp"

#include <cublas_v2.h>

#include <bit>

#include "core/fail.hpp"

namespace heddle::cuda {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) fail_device("cuBLAS: {}", cublasGetStatusString(status));
}

class Handle final : public Cublas {
 public:
  Handle(CUstream stream, void* workspace, std::size_t workspace_bytes) {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created));
    handle_.reset(created);
    // In this order, because setting the stream resets the workspace.
    check(cublasSetStream(created, stream));
    check(cublasSetWorkspace(created, workspace, workspace_bytes));
  }

  void gemm(const BlasGemm& p, const std::array<CUdeviceptr, 3>& addresses) override {
    constexpr std::array types{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    constexpr std::array operations{CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
    const auto index = static_cast<std::size_t>(p.dtype) - static_cast<std::size_t>(DType::f32);
    const cudaDataType type = types[index];
    const bool single = index % 2 == 0;
    // A real factor is the first half of a complex one.
    alignas(16) const std::array doubles{p.alpha, p.beta};
    alignas(16) const std::array singles{std::complex<float>{p.alpha}, std::complex<float>{p.beta}};
    const auto factor = [&](int i) {
      return single ? static_cast<const void*>(&singles[i]) : &doubles[i];
    };
    const auto at = [&](int i) { return std::bit_cast<void*>(addresses[i]); };
    const cublasOperation_t left = operations[static_cast<int>(p.b.transpose)];
    const cublasOperation_t right = operations[static_cast<int>(p.a.transpose)];
    const cublasComputeType_t precision = single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
    // To a column-major library this is C' = B' A'.
    check(p.batch == 1
              ? cublasGemmEx_64(handle_.get(), left, right, p.n, p.m, p.k, factor(0), at(1), type,
                                p.b.leading, at(0), type, p.a.leading, factor(1), at(2), type,
                                p.c.leading, precision, CUBLAS_GEMM_DEFAULT)
              : cublasGemmStridedBatchedEx_64(
                    handle_.get(), left, right, p.n, p.m, p.k, factor(0), at(1), type, p.b.leading,
                    p.b.batch_step, at(0), type, p.a.leading, p.a.batch_step, factor(1), at(2),
                    type, p.c.leading, p.c.batch_step, p.batch, precision, CUBLAS_GEMM_DEFAULT));
  }

 private:
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};

}  // namespace
}  // namespace heddle::cuda

void heddle_open_cublas(CUstream stream, CUdeviceptr workspace, std::size_t workspace_bytes,
                        std::unique_ptr<heddle::cuda::Cublas>& opened) {
  opened = std::make_unique<heddle::cuda::Handle>(stream, std::bit_cast<void*>(workspace),
                                                  workspace_bytes);
}
