#include "compiler.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "handle.hpp"
#include "heddle/version.hpp"

namespace heddle::opencl {
namespace {

/// OpenCL has no call for page-locked memory; drivers lock a host-side buffer that stays mapped.
class PageLocked final : public driver::PageLocked {
 public:
  PageLocked(const OpenDevice& device, cl_command_queue queue, std::int64_t bytes) : queue_(queue) {
    const std::string action = fmt::format("page-lock {} bytes", bytes);
    memory_.reset(device.create(action, clCreateBuffer, device.context.get(), CL_MEM_ALLOC_HOST_PTR,
                                bytes, nullptr));
    mapped_ = device.create(action, clEnqueueMapBuffer, queue, memory_.get(), CL_TRUE,
                            CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
  }
  ~PageLocked() override {
    clEnqueueUnmapMemObject(queue_, memory_.get(), mapped_, 0, nullptr, nullptr);
    clFinish(queue_);
  }

  [[nodiscard]] std::byte* data() const noexcept override {
    return static_cast<std::byte*>(mapped_);
  }

 private:
  cl_command_queue queue_;
  OwnedMemory memory_;
  void* mapped_ = nullptr;
};

/// OpenCL tells only one group's limit. NVIDIA's units hold several times that.
std::int64_t unit_local_bytes(cl_device_id device) {
  cl_uint major = 0;
  if (clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major,
                      nullptr) == CL_SUCCESS) {
    return (major == 9 || major == 10 ? 228 : 96) << 10;
  }
  return static_cast<std::int64_t>(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
}

class Context final : public driver::Context {
 public:
  Context(cl_device_id device, const std::string& id, cl_context callers)
      : open_{id, device, nullptr},
        compiler_(open_),
        shares_host_memory_(device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE),
        traits_{.dialect = driver::Dialect::opencl,
                .unit_local_bytes = unit_local_bytes(device),
                .max_argument_bytes = static_cast<std::int64_t>(
                    device_info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)),
                .max_buffer_bytes = static_cast<std::int64_t>(
                    device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
                .compiler = fmt::format("Heddle {}, {}, {}, driver {}, {}", version(),
                                        device_info<std::string>(device, CL_DEVICE_NAME),
                                        device_info<std::string>(device, CL_DEVICE_VERSION),
                                        device_info<std::string>(device, CL_DRIVER_VERSION),
                                        compiler_.options())} {
    auto* const platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    if (callers) check(clRetainContext(callers), id, "start");
    open_.context.reset(callers ? callers
                                : open_.create("start", clCreateContext, properties.data(), 1,
                                               &device, nullptr, nullptr));
    if (has_extension(device, "cl_intel_unified_shared_memory")) {
      const auto find = [&]<class Function>(Function& function, const char* name) {
        function =
            reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
      };
      find(open_.set_pointer, "clSetKernelArgMemPointerINTEL");
      find(open_.copy_pointers, "clEnqueueMemcpyINTEL");
    }
    mapping_queue_.reset(
        open_.create("start", clCreateCommandQueue, open_.context.get(), device, 0));
  }

  [[nodiscard]] const driver::Traits& traits() const noexcept override { return traits_; }

  std::unique_ptr<driver::Buffer> allocate(std::int64_t bytes) override {
    // Some drivers accept any size, and fail only on first use.
    const std::string action = fmt::format("allocate {} bytes", bytes);
    if (bytes >
        static_cast<std::int64_t>(device_info<cl_ulong>(open_.device, CL_DEVICE_GLOBAL_MEM_SIZE))) {
      check(CL_INVALID_BUFFER_SIZE, open_.id, action);
    }
    return std::make_unique<Buffer>(open_.create(action, clCreateBuffer, open_.context.get(),
                                                 CL_MEM_READ_WRITE, bytes, nullptr));
  }

  std::unique_ptr<driver::PageLocked> allocate_page_locked(std::int64_t bytes) override {
    return std::make_unique<PageLocked>(open_, mapping_queue_.get(), bytes);
  }

  std::unique_ptr<driver::Buffer> wrap(const std::byte* data, std::int64_t bytes,
                                       bool writable) override {
    if (!shares_host_memory_ || bytes > traits_.max_buffer_bytes) return nullptr;
    const cl_mem_flags flags =
        CL_MEM_USE_HOST_PTR | (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    return std::make_unique<Buffer>(open_.create("share host memory", clCreateBuffer,
                                                 open_.context.get(), flags, bytes,
                                                 const_cast<std::byte*>(data)));
  }

  std::unique_ptr<driver::Stream> make_stream() override {
    return opencl::make_stream(
        open_, OwnedQueue{open_.create("make a queue", clCreateCommandQueue, open_.context.get(),
                                       open_.device, CL_QUEUE_PROFILING_ENABLE)});
  }

  const std::string& blas_problem() override {
    static const auto* const problem =
        new auto(os::plugin_problem("clblast", "heddle_clblast_gemm"));
    return *problem;
  }

  std::string compile(const std::string& source) override { return compiler_.compile(source); }

  std::unique_ptr<driver::Kernel> load(const std::string& binary) override {
    return compiler_.load(binary, "run");
  }

  // The source decides whether products and sums are fused.
  driver::UserBinary compile(const std::string& source, const std::string& kernel,
                             bool /*fuses*/) override {
    return compiler_.compile(source, kernel);
  }

  std::unique_ptr<driver::Kernel> load(const driver::UserBinary& compiled) override {
    return compiler_.load(compiled.binary, compiled.symbol);
  }

  [[nodiscard]] driver::Home home() const noexcept override {
    return {open_.context.get(), reinterpret_cast<std::intptr_t>(open_.device)};
  }

  std::unique_ptr<driver::Stream> adopt_stream(void* handle) override {
    auto* const queue = static_cast<cl_command_queue>(handle);
    if (query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      fail_input("{}: the queue runs out of order; make one that runs in order", open_.id);
    check(clRetainCommandQueue(queue), open_.id, "adopt a queue");
    return opencl::make_stream(open_, OwnedQueue{queue});
  }

  std::unique_ptr<driver::Buffer> adopt_memory(detail::Address& first,
                                               std::int64_t bytes) override {
    if (!first.buffer) {
      if (!open_.set_pointer || !open_.copy_pointers)
        fail_input("{}: it takes no pointers, for lack of cl_intel_unified_shared_memory",
                   open_.id);
      return std::make_unique<Buffer>(first.start / 16 * 16);
    }
    auto* memory = static_cast<cl_mem>(const_cast<void*>(first.buffer));
    if (memory_info<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER ||
        memory_info<cl_context>(memory, CL_MEM_CONTEXT) != open_.context.get())
      fail_input("view: the cl_mem is no buffer of the context of {}", open_.id);
    const auto size = static_cast<std::int64_t>(memory_info<std::size_t>(memory, CL_MEM_SIZE));
    if (first.start < 0 || first.start > size - bytes)
      fail_input("view: its shape and strides reach past the buffer of {} bytes", size);
    // Two parts of one buffer may overlap, which shows only in terms of the whole.
    if (auto* const whole = memory_info<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT)) {
      first = {whole, first.start + static_cast<std::intptr_t>(
                                        memory_info<std::size_t>(memory, CL_MEM_OFFSET))};
      memory = whole;
    }
    if (memory_info<std::uintptr_t>(memory, CL_MEM_HOST_PTR) % 16 != 0)
      fail_input(
          "view: the buffer's host memory is not aligned to 16 bytes; pass that memory itself");
    check(clRetainMemObject(memory), open_.id, "adopt a buffer");
    return std::make_unique<Buffer>(memory);
  }

 private:
  template <class Value>
  static Value memory_info(cl_mem memory, cl_mem_info which) {
    return query<Value>(clGetMemObjectInfo, memory, which);
  }

  OpenDevice open_;
  Compiler compiler_;
  bool shares_host_memory_;
  driver::Traits traits_;
  OwnedQueue mapping_queue_;
};

}  // namespace

std::unique_ptr<driver::Context> open_context(cl_device_id device, const std::string& id,
                                              cl_context callers) {
  return std::make_unique<Context>(device, id, callers);
}

}  // namespace heddle::opencl
