#include "ops/staging.hpp"

#include <optional>

#include "core/strided.hpp"

namespace heddle {
namespace {

std::optional<BlasGemm::Matrix> as_blas(const ConstView& view, bool conjugate, bool may_transpose) {
  const Shape& shape = view.shape();
  const Strides& strides = view.strides();
  const std::int64_t element = size_of(view.dtype());
  if (!is_aligned(view) || strides[0] < 0) return std::nullopt;
  const auto along = [&](std::size_t inner,
                         Transpose transpose) -> std::optional<BlasGemm::Matrix> {
    const std::size_t outer = 3 - inner;
    const std::int64_t leading = shape[outer] == 1 ? shape[inner] : strides[outer] / element;
    if ((shape[inner] > 1 && strides[inner] != element) || leading < shape[inner])
      return std::nullopt;
    return {{transpose, leading, strides[0] / element}};
  };
  // BLAS conjugates only what it transposes.
  if (conjugate) return along(1, Transpose::conjugate);
  const auto plain = along(2, Transpose::none);
  return plain || !may_transpose ? plain : along(1, Transpose::transpose);
}

/// Calls `run` on a dense, row-major stand-in for the op's output.
void with_dense_output(GemmOp op, const Stager& stager,
                       const std::function<void(const GemmOp&)>& run) {
  const View output = std::exchange(op.output, stager.allocate(op.dtype(), op.output.shape()));
  if (op.beta != 0.0) stager.transfer(output, op.output);
  run(op);
  stager.transfer(op.output, output);
}

}  // namespace

void Stager::transfer(ConstView source, View target) const {
  if (target.shape().size() == 0) return;
  simplify({&target, &source});
  copy(source, target);
}

ConstView Stager::copy_of(const ConstView& view) const {
  const ConstView distinct = without_repeats(view);
  const View copied = allocate_like(distinct, allocate);
  transfer(distinct, copied);
  return repeated(copied, view.shape());
}

const Stager& host_stager() {
  static const auto* const stager = new Stager{
      [](DType dtype, const Shape& shape) { return allocate(dtype, shape); }, copy_on_host};
  return *stager;
}

void with_aligned(const GemmOp& op, const Stager& stager,
                  const std::function<void(const GemmOp&)>& run) {
  const auto fits = [&](const ConstView& input) {
    return is_aligned(input) && !may_overlap(input, op.output);
  };
  if (fits(op.a) && fits(op.b) && is_aligned(op.output)) return run(op);
  GemmOp staged = op;
  for (ConstView* input : {&staged.a, &staged.b}) {
    if (!fits(*input)) *input = stager.copy_of(*input);
  }
  is_aligned(op.output) ? run(staged) : with_dense_output(staged, stager, run);
}

void with_blas_layout(const GemmOp& op, const Stager& stager,
                      const std::function<void(const GemmOp&, const BlasGemm&)>& run) {
  GemmOp staged = as_blas(op.output, false, false) ? op : op.transposed();
  const auto describe = [&](ConstView& input, bool conjugate) {
    if (!as_blas(input, conjugate, true) || may_overlap(input, op.output)) {
      const bool turned = conjugate || is_column_major(input);
      const ConstView source = input.slice(0, 0, input.strides()[0] == 0 ? 1 : op.batch());
      const View dense =
          stager.allocate(op.dtype(), turned ? source.transposed().shape() : source.shape());
      const View copied = turned ? dense.transposed() : dense;
      stager.transfer(source, copied);
      input = repeated(copied, input.shape());
    }
    return *as_blas(input, conjugate, true);
  };
  const BlasGemm::Matrix a = describe(staged.a, staged.conjugate_a);
  const BlasGemm::Matrix b = describe(staged.b, staged.conjugate_b);
  const auto finish = [&](const GemmOp& ready) {
    run(ready, {op.dtype(), op.batch(), ready.m(), ready.n(), op.k(), op.alpha, op.beta, a, b,
                *as_blas(ready.output, false, false)});
  };
  as_blas(staged.output, false, false) ? finish(staged) : with_dense_output(staged, stager, finish);
}

}  // namespace heddle
