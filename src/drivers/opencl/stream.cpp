#include <optional>
#include <vector>

#include "clblast.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "handle.hpp"
#include "pocl_guard.hpp"

namespace heddle::opencl {
namespace {

cl_mem memory_of(const driver::Buffer& buffer) {
  return static_cast<const Buffer&>(buffer).memory.get();
}

struct Marker final : driver::Marker {
  Marker(const OpenDevice& owner, cl_event created) : device(owner), event(created) {}

  void wait() override {
    cl_event raw = event.get();
    check(clWaitForEvents(1, &raw), device.id, "finish its work");
  }

  bool reached() override {
    const auto status =
        query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0) check(status, device.id, "finish its work");
    return status == CL_COMPLETE;
  }

  [[nodiscard]] std::chrono::nanoseconds stamp(cl_profiling_info which) const {
    return std::chrono::nanoseconds{query<cl_ulong>(clGetEventProfilingInfo, event.get(), which)};
  }

  const OpenDevice& device;
  Owned<cl_event, clReleaseEvent> event;
};

struct Interval final : driver::Interval {
  Times times() override {
    Marker& first = *commands.front();
    Marker& last = *commands.back();
    last.wait();
    const auto start = first.stamp(CL_PROFILING_COMMAND_START);
    const std::chrono::duration<double> taken = last.stamp(CL_PROFILING_COMMAND_END) - start;
    return {queued + (start - first.stamp(CL_PROFILING_COMMAND_QUEUED)), taken.count()};
  }

  /// Ties the device's clock to the host's.
  std::chrono::steady_clock::time_point queued = std::chrono::steady_clock::now();
  std::vector<std::unique_ptr<Marker>> commands;
};

class Stream final : public driver::Stream {
 public:
  explicit Stream(const OpenDevice& device)
      : device_(device),
        queue_(device.create("make a queue", clCreateCommandQueue, device.context.get(),
                             device.device, CL_QUEUE_PROFILING_ENABLE)) {
    auto* const platform = device_info<cl_platform_id>(device.device, CL_DEVICE_PLATFORM);
    if (query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME) ==
        "Portable Computing Language")
      guard_.emplace(queue_.get());
  }

  void upload(const std::byte* source, const driver::Buffer& target, std::int64_t offset,
              std::int64_t bytes) override {
    enqueue("upload", clEnqueueWriteBuffer, memory_of(target), CL_FALSE, offset, bytes, source);
  }

  void download(const driver::Buffer& source, std::int64_t offset, std::byte* target,
                std::int64_t bytes) override {
    enqueue("download", clEnqueueReadBuffer, memory_of(source), CL_FALSE, offset, bytes, target);
  }

  void copy(const driver::Buffer& source, std::int64_t source_offset, const driver::Buffer& target,
            std::int64_t target_offset, std::int64_t bytes) override {
    enqueue("copy", clEnqueueCopyBuffer, memory_of(source), memory_of(target), source_offset,
            target_offset, bytes);
  }

  void launch(const driver::Launch& launch) override {
    constexpr std::string_view action = "launch a kernel";
    const auto& kernel = *static_cast<const Kernel*>(launch.kernel);
    const std::scoped_lock lock{kernel.launching};
    cl_uint index = 0;
    for (const driver::Buffer* buffer : launch.buffers) {
      cl_mem memory = memory_of(*buffer);
      check(clSetKernelArg(kernel.kernel.get(), index++, sizeof(cl_mem), &memory), device_.id,
            action);
    }
    check(clSetKernelArg(kernel.kernel.get(), index, launch.arguments.size(),
                         launch.arguments.data()),
          device_.id, action);
    const auto local = static_cast<std::size_t>(launch.threads);
    const std::size_t global = local * launch.groups;
    const auto start = [&] {
      enqueue(action, clEnqueueNDRangeKernel, kernel.kernel.get(), 1, nullptr, &global, &local);
    };
    guard_ ? guard_->launch(global > kernel.widest_grid, std::cref(start)) : start();
    kernel.widest_grid = std::max(kernel.widest_grid, global);
  }

  void gemm(const BlasGemm& product, const std::array<driver::Place, 3>& matrices) override {
    static const auto entry = reinterpret_cast<decltype(&heddle_clblast_gemm)>(
        os::plugin_symbol("clblast", "heddle_clblast_gemm"));
    const auto& [a, b, c] = matrices;
    // CLBlast gives an event only for the last of its kernels.
    if (timing_) enqueue("make an event", clEnqueueMarkerWithWaitList);
    try {
      entry(queue_.get(), product,
            {memory_of(*a.buffer), memory_of(*b.buffer), memory_of(*c.buffer)},
            {a.offset, b.offset, c.offset});
    } catch (const Error& error) {
      fail_device("{}: {}", device_.id, error.what());
    }
    if (timing_) enqueue("make an event", clEnqueueMarkerWithWaitList);
  }

  void publish(const driver::Buffer& wrapped, std::int64_t bytes) override {
    void* mapped =
        device_.create("map a buffer", clEnqueueMapBuffer, queue_.get(), memory_of(wrapped),
                       CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr);
    enqueue("unmap a buffer", clEnqueueUnmapMemObject, memory_of(wrapped), mapped);
    finish();
  }

  std::shared_ptr<driver::Marker> mark() override {
    cl_event event = nullptr;
    check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), device_.id,
          "make an event");
    auto marker = std::make_shared<Marker>(device_, event);
    // Without this, another queue or a poll could wait for ever.
    flush();
    return marker;
  }

  void wait_for(driver::Marker& marker) override {
    cl_event event = static_cast<Marker&>(marker).event.get();
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &event, nullptr), device_.id,
          "wait for an event");
  }

  void flush() override { check(clFlush(queue_.get()), device_.id, "start its work"); }
  void finish() override { check(clFinish(queue_.get()), device_.id, "finish its work"); }

  std::unique_ptr<driver::Interval> time(const std::function<void()>& commands) override {
    timing_ = std::make_unique<Interval>();
    try {
      commands();
    } catch (...) {
      timing_.reset();
      throw;
    }
    return std::move(timing_);
  }

 private:
  template <class Function, class... Args>
  void enqueue(std::string_view action, Function function, Args... args) {
    cl_event event = nullptr;
    check(function(queue_.get(), args..., 0, nullptr, timing_ ? &event : nullptr), device_.id,
          action);
    if (timing_) timing_->commands.push_back(std::make_unique<Marker>(device_, event));
  }

  const OpenDevice& device_;
  OwnedQueue queue_;
  std::optional<PoclGuard> guard_;
  std::unique_ptr<Interval> timing_;
};

}  // namespace

std::unique_ptr<driver::Stream> make_stream(const OpenDevice& device) {
  return std::make_unique<Stream>(device);
}

}  // namespace heddle::opencl
