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
      if (!is_empty(op)) std::visit([&](const auto& alternative) { run_op(alternative); }, op);
    });
  }

 private:
  void run_op(const FilterOp& op) const {
    if (!may_overlap(op.input, op.output)) return kernels_.filter(op);
    kernels_.filter({op.pipeline, dense_copy(op.input), op.output, op.band});
  }

  static void run_op(const CopyOp& op) {
    copy_on_host(protected_input(op.input, op.output), op.output);
  }

  static void run_op(const FillOp& op) {
    copy_on_host(ConstView{op.value.data(), op.dtype, op.output.shape(), Strides{}}, op.output);
  }

  void run_op(const MapOp& op) const {
    if (!is_spoilt_by(op.x, op.output) && !is_spoilt_by(op.y, op.output)) return kernels_.map(op);
    kernels_.map({op.kind, op.alpha, protected_input(op.x, op.output),
                  protected_input(op.y, op.output), op.output});
  }

  void run_op(const ReduceOp& op) const { kernels_.reduce(op); }

  void run_op(const GemmOp& op) const { with_aligned(op, host_stager(), kernels_.gemm); }

  void run_op(const SortOp& op) const {
    SortOp safe = op;
    if (op.is_spoilt(op.keys)) safe.keys = dense_copy(op.keys);
    if (op.values && op.is_spoilt(*op.values)) safe.values = dense_copy(*op.values);
    kernels_.sort(safe);
  }

  void run_op(ScanOp op) const {
    if (is_spoilt_by(op.input, op.output)) op.input = dense_copy(op.input);
    kernels_.scan(op);
  }

  void run_op(SearchOp op) const {
    op.sorted = protected_input(op.sorted, op.output);
    if (op.queries && is_spoilt_by(*op.queries, op.output)) op.queries = dense_copy(*op.queries);
    kernels_.search(op);
  }

  static void run_op(const KernelOp& /*op*/) { throw std::logic_error("a kernel on the host"); }

  const HostKernels& kernels_;
};

}  // namespace

std::unique_ptr<Executor> HostBackend::make_executor() {
  return std::make_unique<HostExecutor>(kernels_);
}

}  // namespace heddle
