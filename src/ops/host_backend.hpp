// A device that computes in host memory on the calling thread and its helpers.
#pragma once

#include "ops/executor.hpp"

namespace heddle {

/// Each gets an op that is not empty. No input shares an element with an output, except that it may
/// be the very same view in a map, a sort, a scan, or the queries of a search.
struct HostKernels {
  void (*filter)(const FilterOp&);
  void (*map)(const MapOp&);
  void (*reduce)(const ReduceOp&);
  /// Gets aligned views.
  void (*gemm)(const GemmOp&);
  void (*sort)(const SortOp&);
  void (*scan)(const ScanOp&);
  void (*search)(const SearchOp&);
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
