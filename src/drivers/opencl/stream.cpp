#include <algorithm>
#include <bit>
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

void* pointer_to(const driver::Buffer& buffer, std::int64_t offset) {
  return std::bit_cast<std::byte*>(buffer.address.start) + offset;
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
  Stream(const OpenDevice& device, OwnedQueue queue) : device_(device), queue_(std::move(queue)) {
    auto* const platform = device_info<cl_platform_id>(device.device, CL_DEVICE_PLATFORM);
    if (query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME) ==
        "Portable Computing Language")
      guard_.emplace(queue_.get());
  }

  void upload(const std::byte* source, const driver::Buffer& target, std::int64_t offset,
              std::int64_t bytes) override {
    if (target.is_pointer())
      return enqueue("upload", device_.copy_pointers, CL_FALSE, pointer_to(target, offset), source,
                     bytes);
    enqueue("upload", clEnqueueWriteBuffer, memory_of(target), CL_FALSE, offset, bytes, source);
  }

  void download(const driver::Buffer& source, std::int64_t offset, std::byte* target,
                std::int64_t bytes) override {
    if (source.is_pointer())
      return enqueue("download", device_.copy_pointers, CL_FALSE, target,
                     pointer_to(source, offset), bytes);
    enqueue("download", clEnqueueReadBuffer, memory_of(source), CL_FALSE, offset, bytes, target);
  }

  void copy(const driver::Buffer& source, std::int64_t source_offset, const driver::Buffer& target,
            std::int64_t target_offset, std::int64_t bytes) override {
    if (source.is_pointer()) {
      return enqueue("copy", device_.copy_pointers, CL_FALSE, pointer_to(target, target_offset),
                     pointer_to(source, source_offset), bytes);
    }
    enqueue("copy", clEnqueueCopyBuffer, memory_of(source), memory_of(target), source_offset,
            target_offset, bytes);
  }

  void launch(const driver::Launch& launch) override {
    const auto& kernel = *static_cast<const Kernel*>(launch.kernel);
    const std::scoped_lock lock{kernel.launching};
    cl_uint index = 0;
    for (const driver::Buffer* buffer : launch.buffers) set(kernel, index++, {{buffer, 0}, {}});
    set(kernel, index, {{}, launch.arguments});
    start(kernel, {launch.groups, 1, 1}, {launch.threads, 1, 1}, 1);
  }

  void launch(const driver::UserLaunch& launch) override {
    const auto& kernel = *static_cast<const Kernel*>(launch.kernel);
    const std::scoped_lock lock{kernel.launching};
    for (cl_uint index = 0; const driver::UserArgument& argument : launch.arguments)
      set(kernel, index++, argument);
    cl_uint axes = 3;
    while (axes > 1 && launch.groups[axes - 1] * launch.threads[axes - 1] == 1) --axes;
    start(kernel, launch.groups, launch.threads, axes);
  }

  void gemm(const BlasGemm& product, const std::array<driver::Place, 3>& matrices) override {
    static const auto entry = reinterpret_cast<decltype(&heddle_clblast_gemm)>(
        os::plugin_symbol("clblast", "heddle_clblast_gemm"));
    const auto& [a, b, c] = matrices;
    if (a.buffer->is_pointer() || b.buffer->is_pointer() || c.buffer->is_pointer())
      fail_input("gemm: the clblast engine takes no unified shared memory; use the native engine");
    const Command command{*this};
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
  void finish() override {
    finish_by([&] { check(clFinish(queue_.get()), device_.id, "finish its work"); });
  }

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

  void* share() override { return queue_.get(); }

 private:
  void set(const Kernel& kernel, cl_uint index, const driver::UserArgument& argument) const {
    const auto& [array, number] = argument;
    cl_kernel raw = kernel.kernel.get();
    cl_mem memory = array.buffer ? memory_of(*array.buffer) : nullptr;
    check(memory         ? clSetKernelArg(raw, index, sizeof(cl_mem), &memory)
          : array.buffer ? device_.set_pointer(raw, index, pointer_to(*array.buffer, array.offset))
                         : clSetKernelArg(raw, index, number.size(), number.data()),
          device_.id, "pass an argument to a kernel");
  }

  void start(const Kernel& kernel, const std::array<std::int64_t, 3>& groups,
             const std::array<std::int64_t, 3>& threads, cl_uint axes) {
    std::array<std::size_t, 3> local{}, global{};
    for (std::size_t i = 0; i < 3; ++i) global[i] = (local[i] = threads[i]) * groups[i];
    const auto run = [&] {
      enqueue("launch a kernel", clEnqueueNDRangeKernel, kernel.kernel.get(), axes, nullptr,
              global.data(), local.data());
    };
    const std::size_t width = std::ranges::max(global);
    guard_ ? guard_->launch(width > kernel.widest_grid, std::cref(run)) : run();
    kernel.widest_grid = std::max(kernel.widest_grid, width);
  }

  template <class Function, class... Args>
  void enqueue(std::string_view action, Function function, Args... args) {
    const Command command{*this};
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

std::unique_ptr<driver::Stream> make_stream(const OpenDevice& device, OwnedQueue queue) {
  return std::make_unique<Stream>(device, std::move(queue));
}

}  // namespace heddle::opencl
