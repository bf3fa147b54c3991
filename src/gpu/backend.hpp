// A CUDA or OpenCL device, on top of its driver plug-in.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "core/fork.hpp"
#include "gpu/buffer_pool.hpp"
#include "gpu/filter_kernels.hpp"
#include "ops/executor.hpp"

namespace heddle::gpu {

/// What the queues of one device share once it has started.
class Resources {
 public:
  Resources(const DeviceInfo& device, std::unique_ptr<driver::Context> opened);

  /// Planned and compiled on first use.
  std::shared_ptr<const FilterKernels> filter_kernels(const FilterPlan& plan,
                                                      const Situation& situation, Trace* trace);

  const DeviceInfo& info;
  std::unique_ptr<driver::Context> context;
  BufferPool buffers;
  KernelCache kernels;

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, Situation>, std::shared_ptr<const FilterKernels>> filters_;
};

class Backend final : public detail::Backend {
 public:
  explicit Backend(driver::DeviceEntry entry)
      : detail::Backend(std::move(entry.info)), open_(std::move(entry.open)) {}

  [[nodiscard]] std::unique_ptr<Executor> make_executor() override;
  [[nodiscard]] View allocate(DType dtype, const Shape& shape) override;
  [[nodiscard]] View allocate_page_locked(DType dtype, const Shape& shape) override;

  /// Starts the device if need be. Throws DeviceError if its driver was loaded before a fork.
  [[nodiscard]] Resources& resources();
  /// A host view as one of device memory, if the device shares the host's and it has no gaps.
  [[nodiscard]] std::optional<View> wrap(const ConstView& view, bool writable);
  /// Whether a host view lies in memory from allocate_page_locked, however the view was made.
  [[nodiscard]] bool is_page_locked(const ConstView& view);

 private:
  class PageLockedMemory;

  decltype(driver::DeviceEntry::open) open_;
  Origin origin_;
  std::mutex mutex_;
  std::unique_ptr<Resources> resources_;
  /// From the end of each page-locked allocation to its start.
  std::map<const std::byte*, const std::byte*> page_locked_;
};

/// The buffer behind a view of a GPU's memory.
const driver::Buffer& buffer_of(const ConstView& view);

}  // namespace heddle::gpu
