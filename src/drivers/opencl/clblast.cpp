#include "clblast.hpp"

#include <clblast.h>

#include <climits>
#include <mutex>

#include "core/fail.hpp"

void heddle_clblast_gemm(cl_command_queue queue, const heddle::BlasGemm& p,
                         const std::array<cl_mem, 3>& buffers,
                         const std::array<std::int64_t, 3>& offsets) {
  using namespace heddle;
  const std::array matrices{p.a, p.b, p.c};
  const std::array lines{p.a.transpose == Transpose::none ? p.m : p.k,
                         p.b.transpose == Transpose::none ? p.k : p.n, p.m};
  const auto first = [&](int i) { return offsets[i] / size_of(p.dtype); };
  for (int i = 0; i < 3; ++i) {
    // Its kernels index with int, and pad the matrices to whole tiles.
    if (first(i) + (p.batch - 1) * matrices[i].batch_step + lines[i] * matrices[i].leading >
        INT_MAX / 2) {
      fail_device("CLBlast: it cannot reach past 2^30 elements; use the native engine");
    }
  }
  const auto transpose = [](const BlasGemm::Matrix& matrix) {
    constexpr std::array forms{clblast::Transpose::kNo, clblast::Transpose::kYes,
                               clblast::Transpose::kConjugate};
    return forms[static_cast<int>(matrix.transpose)];
  };
  const auto multiply = [&]<class T>(T alpha, T beta) {
    constexpr auto layout = clblast::Layout::kRowMajor;
    if (p.batch == 1) {
      return clblast::Gemm<T>(layout, transpose(p.a), transpose(p.b), p.m, p.n, p.k, alpha,
                              buffers[0], first(0), p.a.leading, buffers[1], first(1), p.b.leading,
                              beta, buffers[2], first(2), p.c.leading, &queue);
    }
    return clblast::GemmStridedBatched<T>(
        layout, transpose(p.a), transpose(p.b), p.m, p.n, p.k, alpha, buffers[0], first(0),
        p.a.leading, p.a.batch_step, buffers[1], first(1), p.b.leading, p.b.batch_step, beta,
        buffers[2], first(2), p.c.leading, p.c.batch_step, p.batch, &queue);
  };
  // Its caches of programs are not safe among threads.
  static std::mutex mutex;
  const std::scoped_lock lock{mutex};
  const std::complex<float> alpha{p.alpha};
  const std::complex<float> beta{p.beta};
  const clblast::StatusCode status = p.dtype == DType::f32 ? multiply(alpha.real(), beta.real())
                                     : p.dtype == DType::f64
                                         ? multiply(p.alpha.real(), p.beta.real())
                                     : p.dtype == DType::c64 ? multiply(alpha, beta)
                                                             : multiply(p.alpha, p.beta);
  if (status != clblast::StatusCode::kSuccess)
    fail_device("CLBlast: status {}", static_cast<int>(status));
}
