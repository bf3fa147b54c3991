#include "ops/host_backend.hpp"

#include "core/strided.hpp"
#include "ops/staging.hpp"

namespace heddle {
namespace {

class HostExecutor final : public Executor {
 public:
  explicit HostExecutor(const HostKernels& kernels) : kernels_(kernels) {}

  bool is_quick(const Op& op) override { return work_of(op) <= kernels_.quick_work; }

  void run(const Op& op, Trace* trace) override {
    time_on_host(trace, Phase::kernel, [&] {
      std::visit([&](const auto& alternative) { run_op(alternative); }, op);
    });
  }

 private:
  void run_op(const FilterOp& op) const {
    kernels_.filter(op.pipeline, protected_input(op.input, op.output), op.output);
  }

  static void run_op(const CopyOp& op) {
    copy_on_host(protected_input(op.input, op.output), op.output);
  }

  static void run_op(const FillOp& op) {
    copy_on_host(ConstView{op.value.data(), op.dtype, op.output.shape(), Strides{}}, op.output);
  }

  void run_op(const MapOp& op) const {
    if (!op.is_spoilt(op.x) && !op.is_spoilt(op.y)) return kernels_.map(op);
    const auto safe = [&](const ConstView& input) { return op.is_spoilt(input) ? dense_copy(input) : input; };
    kernels_.map({op.kind, op.alpha, safe(op.x), safe(op.y), op.output});
  }

  void run_op(const ReduceOp& op) const { kernels_.reduce(op); }

  void run_op(const GemmOp& op) const {
    if (op.output.shape().size() > 0) with_aligned(op, host_stager(), kernels_.gemm);
  }

  const HostKernels& kernels_;
};

}  // namespace

std::unique_ptr<Executor> HostBackend::make_executor() {
  return std::make_unique<HostExecutor>(kernels_);
}

}  // namespace heddle
