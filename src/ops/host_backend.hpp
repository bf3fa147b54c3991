// A device that computes in host memory on the calling thread and its helpers.
#pragma once

#include "ops/executor.hpp"

namespace heddle {

/// No input overlaps the output, except that one of a map may be the output itself.
struct HostKernels {
  void (*filter)(const Pipeline&, const ConstView& input, const View& output);
  void (*map)(const MapOp&);
  void (*reduce)(const ReduceOp&);
  /// Gets aligned views, and an output that is not empty.
  void (*gemm)(const GemmOp&);
  /// An op of up to so much work (see work_of) is done sooner than it is handed to another thread.
  double quick_work;
};

class HostBackend final : public detail::Backend {
 public:
  HostBackend(DeviceInfo info, const HostKernels& kernels)
      : Backend(std::move(info)), kernels_(kernels) {}

  [[nodiscard]] std::unique_ptr<Executor> make_executor() override;

 private:
  HostKernels kernels_;
};

}  // namespace heddle
