// A device that computes in host memory on the calling thread and its helpers.
#pragma once

#include "ops/executor.hpp"

namespace heddle {

class HostBackend final : public detail::Backend {
 public:
  /// Given an input that does not overlap the output.
  using Filter = void (*)(const Pipeline&, const ConstView& input, const View& output);

  /// An op of up to `quick_work` (see work_of) is done sooner than it is handed to another thread.
  HostBackend(DeviceInfo info, Filter filter, double quick_work)
      : Backend(std::move(info)), filter_(filter), quick_work_(quick_work) {}

  [[nodiscard]] std::unique_ptr<Executor> make_executor() override;

 private:
  Filter filter_;
  double quick_work_;
};

}  // namespace heddle
