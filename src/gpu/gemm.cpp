#include "gpu/gemm.hpp"

#include "core/fail.hpp"

namespace heddle::gpu {
namespace {

/// `lines` is the axis that counts its lines.
Operand operand_of(const ConstView& view, std::size_t lines, bool conjugate) {
  const Strides& strides = view.strides();
  const std::int64_t element = size_of(view.dtype());
  const std::int64_t offset = view.location().offset;
  const std::int64_t line_step = strides[lines];
  const std::int64_t step = strides[3 - lines];
  const std::int64_t item_step = view.shape()[0] > 1 ? strides[0] : 0;
  const bool along = std::abs(step) <= std::abs(line_step);
  const bool packs = (along ? step : line_step) == element &&
                     (offset | item_step | (along ? line_step : step)) % 16 == 0;
  return {offset, item_step, line_step, step, packs, conjugate};
}

void multiply_by_library(const GemmOp& op, const Launcher& launcher) {
  with_blas_layout(op, launcher.stager, [&](const GemmOp& ready, const BlasGemm& blas) {
    const auto place = [](const ConstView& view) {
      return driver::Place{&buffer_of(view), view.location().offset};
    };
    driver::Stream& stream = launcher.workspace.stream();
    time_on_device(launcher.trace, Phase::kernel, stream, [&] {
      stream.gemm(blas, {place(ready.a), place(ready.b), place(ready.output)});
    });
  });
}

/// As measured on an H100.
bool beats_cublas(const GemmOp& op) {
  const auto [narrow, wide] = std::minmax({op.m(), op.n()});
  if (op.batch() > 1) return narrow * wide <= 64;
  if (narrow == 1) return wide >= 64 || wide * op.k() < 1 << 18;
  return op.dtype() == DType::f32 && op.k() >= 1024 && (narrow <= 16 || wide <= 64);
}

/// Of `native`, the vendor's library and the tensor cores.
Engine choose(const GemmOp& op, Resources& device) {
  if (op.engine == Engine::cublas || op.engine == Engine::clblast) {
    if (const std::string& problem = device.context->blas_problem(); !problem.empty()) {
      fail_device("{}: the {} engine is absent: {}", device.info.id, name_of(op.engine), problem);
    }
    return op.k() > 0 ? op.engine : Engine::native;
  }
  if (op.engine == Engine::native || op.k() == 0 ||
      device.context->traits().dialect != driver::Dialect::cuda)
    return Engine::native;
  if (suits_tensor_cores(op, device) &&
      (op.engine == Engine::tensor || tensor_cores_pay(op, device)))
    return Engine::tensor;
  return beats_cublas(op) || !device.context->blas_problem().empty() ? Engine::native
                                                                     : Engine::cublas;
}

}  // namespace

ProductArguments::ProductArguments(const GemmOp& op)
    : a(operand_of(op.a, 1, op.conjugate_a)),
      b(operand_of(op.b, 2, op.conjugate_b)),
      c(operand_of(op.output, 1, false)),
      batch(op.batch()),
      m(op.m()),
      n(op.n()),
      k(op.k()),
      depth(k),
      scalars(op.dtype(), op.alpha, op.beta) {
  c.packs = c.packs && c.step == size_of(op.dtype());
}

void run(const GemmOp& op, const Launcher& launcher) {
  const Engine engine = choose(op, launcher.device);
  if (engine != Engine::native && engine != Engine::tensor)
    return multiply_by_library(op, launcher);
  with_aligned(op, launcher.stager, [&](const GemmOp& aligned) {
    const GemmOp ready = is_column_major(aligned.output) ? aligned.transposed() : aligned;
    if (engine == Engine::native || !multiply_on_tensor_cores(ready, launcher))
      multiply_natively(ready, launcher);
  });
}

}  // namespace heddle::gpu
