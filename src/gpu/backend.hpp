// A CUDA or OpenCL device, on top of its driver plug-in.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "core/fork.hpp"
#include "gpu/buffer_pool.hpp"
#include "gpu/filter_kernels.hpp"
#include "gpu/readiness.hpp"
#include "ops/executor.hpp"

namespace heddle::gpu {

/// What the queues of one device share once it has started.
class Resources {
 public:
  Resources(const DeviceInfo& device, std::unique_ptr<driver::Context> opened);

  /// Planned and compiled on first use.
  std::shared_ptr<const FilterKernels> filter_kernels(const FilterPlan& plan,
                                                      const Situation& situation, Trace* trace);
  /// As Context::wrap, for what is not too large a part of the device's memory.
  [[nodiscard]] std::unique_ptr<driver::Buffer> wrap(const std::byte* data, std::int64_t bytes,
                                                     bool writable);

  const DeviceInfo& info;
  /// The device's limit for a group, until a kernel has shown a lower one of its own.
  std::atomic<int> most_threads = info.max_group_size;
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
      : detail::Backend(std::move(entry.info)),
        readiness(info().id),
        handle(entry.handle),
        open_(std::move(entry.open)) {}

  [[nodiscard]] std::unique_ptr<Executor> make_executor() override;
  [[nodiscard]] View allocate(DType dtype, const Shape& shape) override;
  [[nodiscard]] View allocate_page_locked(DType dtype, const Shape& shape) override;

  /// Starts the device if need be. Throws DeviceError if its driver was loaded before a fork.
  [[nodiscard]] Resources& resources();
  /// A host view as one of device memory, if the device shares the host's and it has no gaps.
  [[nodiscard]] std::optional<View> wrap(const ConstView& view, bool writable);
  /// A view like `layout` of the caller's device memory. It keeps `owner`.
  [[nodiscard]] View adopt(const ConstView& layout, detail::Address first,
                           std::shared_ptr<const void> owner);
  /// Whether a host view lies in memory from allocate_page_locked, however the view was made.
  [[nodiscard]] bool is_page_locked(const ConstView& view);
  /// How long it took to start. 0 until it has.
  [[nodiscard]] double start_seconds() const noexcept { return start_seconds_; }
  [[nodiscard]] bool is_inherited() const noexcept { return origin_.inherited(); }

  Readiness readiness;
  /// The driver's own for this device.
  const std::intptr_t handle;

 private:
  class PageLockedMemory;

  decltype(driver::DeviceEntry::open) open_;
  Origin origin_;
  std::mutex mutex_;
  std::unique_ptr<Resources> resources_;
  std::atomic<double> start_seconds_ = 0;
  /// From the end of each page-locked allocation to its start.
  std::map<const std::byte*, const std::byte*> page_locked_;
  /// Apart from `mutex_`, which is held while the device starts.
  std::mutex page_locked_mutex_;
};

/// The buffer behind a view of a GPU's memory.
const driver::Buffer& buffer_of(const ConstView& view);

}  // namespace heddle::gpu
