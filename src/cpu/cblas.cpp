// The cblas engine. The library is chosen at run time, so that one build serves OpenBLAS and MKL.
#include <array>
#include <climits>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "cpu/gemm.hpp"
#include "ops/staging.hpp"

namespace heddle::cpu {
namespace {

/// cblas_sgemm to cblas_zgemm, in the order of DType.
using Entries = std::array<void*, 4>;

Entries load_entries() {
  std::vector<std::string> names{"libopenblas.so.0", "libmkl_rt.so", "libmkl_rt.so.3",
                                 "libmkl_rt.so.2"};
  if (const auto chosen = os::environment("HEDDLE_CBLAS")) names = {*chosen};
  std::string reason;
  for (const std::string& name : names) {
    try {
      const auto entry = [&](const char* symbol) { return os::library_symbol(name, symbol); };
      return {entry("cblas_sgemm"), entry("cblas_dgemm"), entry("cblas_cgemm"),
              entry("cblas_zgemm")};
    } catch (const Error& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  fail_device("cpu: the cblas engine needs OpenBLAS or MKL, or HEDDLE_CBLAS naming a library: {}",
              reason);
}

int narrow(std::int64_t value) {
  if (value > INT_MAX) fail_input("gemm: the cblas engine takes sizes below 2^31, not {}", value);
  return static_cast<int>(value);
}

template <class T>
void call(void* entry, const GemmOp& op, const BlasGemm& blas) {
  constexpr int row_major = 101;
  constexpr int no_transpose = 111;
  // Complex factors are passed by address, as a reference is.
  using Factor = std::conditional_t<is_complex(dtype_of<T>), const T&, T>;
  using Gemm = void(int, int, int, int, int, int, Factor, const void*, int, const void*, int,
                    Factor, void*, int);
  for (std::int64_t i = 0; i < blas.batch; ++i) {
    reinterpret_cast<Gemm*>(entry)(
        row_major, no_transpose + static_cast<int>(blas.a.transpose),
        no_transpose + static_cast<int>(blas.b.transpose), narrow(blas.m), narrow(blas.n),
        narrow(blas.k), scalar_as<T>(blas.alpha), op.a.data() + i * op.a.strides()[0],
        narrow(blas.a.leading), op.b.data() + i * op.b.strides()[0], narrow(blas.b.leading),
        scalar_as<T>(blas.beta), op.output.data() + i * op.output.strides()[0],
        narrow(blas.c.leading));
  }
}

}  // namespace

void gemm_by_cblas(const GemmOp& op) {
  static const Entries entries = load_entries();
  if (op.k() == 0) return;
  void* const entry = entries[static_cast<int>(op.dtype()) - static_cast<int>(DType::f32)];
  with_blas_layout(op, host_stager(), [&](const GemmOp& ready, const BlasGemm& blas) {
    visit_product_type(op.dtype(), [&]<class T>(T) { call<T>(entry, ready, blas); });
  });
}

}  // namespace heddle::cpu
