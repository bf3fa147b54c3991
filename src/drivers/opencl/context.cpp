#include <CL/cl_ext.h>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "handle.hpp"
#include "heddle/version.hpp"

namespace heddle::opencl {
namespace {

using OwnedProgram = Owned<cl_program, clReleaseProgram>;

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

std::string build_options(cl_device_id device) {
  const auto arithmetic = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  // -w, because some drivers print warnings on the program's standard error.
  return fmt::format("-cl-std=CL1.2 -w{}", arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                                               ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                               : "");
}

class Context final : public driver::Context {
 public:
  Context(cl_device_id device, const std::string& id)
      : open_{id, device, nullptr},
        options_(build_options(device)),
        shares_host_memory_(device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE),
        traits_{.dialect = driver::Dialect::opencl,
                .unit_local_bytes = unit_local_bytes(device),
                .max_argument_bytes = static_cast<std::int64_t>(
                    device_info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)),
                .max_buffer_bytes = static_cast<std::int64_t>(
                    device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
                .compiler =
                    fmt::format("Heddle {}, {}, {}, driver {}, {}", version(),
                                device_info<std::string>(device, CL_DEVICE_NAME),
                                device_info<std::string>(device, CL_DEVICE_VERSION),
                                device_info<std::string>(device, CL_DRIVER_VERSION), options_)} {
    open_.context.reset(
        open_.create("start", clCreateContext, nullptr, 1, &device, nullptr, nullptr));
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

  std::unique_ptr<driver::Stream> make_stream() override { return opencl::make_stream(open_); }

  const std::string& blas_problem() override {
    static const auto* const problem =
        new auto(os::plugin_problem("clblast", "heddle_clblast_gemm"));
    return *problem;
  }

  std::string compile(const std::string& source) override {
    constexpr std::string_view action = "compile a kernel";
    const char* text = source.c_str();
    const OwnedProgram program{
        open_.create(action, clCreateProgramWithSource, open_.context.get(), 1, &text, nullptr)};
    build(program, action);
    std::string binary(query<std::size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES),
                       '\0');
    char* destination = binary.data();
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination,
                           nullptr),
          open_.id, action);
    return binary;
  }

  std::unique_ptr<driver::Kernel> load(const std::string& binary) override {
    constexpr std::string_view action = "load a kernel";
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    const OwnedProgram program{open_.create(action, clCreateProgramWithBinary, open_.context.get(),
                                            1, &open_.device, &size, &bytes, nullptr)};
    build(program, action);
    auto kernel = std::make_unique<Kernel>();
    kernel->kernel.reset(open_.create(action, clCreateKernel, program.get(), "run"));
    kernel->threads = static_cast<int>(query<std::size_t>(
        clGetKernelWorkGroupInfo, kernel->kernel.get(), open_.device, CL_KERNEL_WORK_GROUP_SIZE));
    return kernel;
  }

 private:
  void build(const OwnedProgram& program, std::string_view action) const {
    const cl_int status =
        clBuildProgram(program.get(), 1, &open_.device, options_.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      fail_device("{}: cannot {}: {}", open_.id, action,
                  query<std::string>(clGetProgramBuildInfo, program.get(), open_.device,
                                     CL_PROGRAM_BUILD_LOG));
    }
    check(status, open_.id, action);
  }

  OpenDevice open_;
  std::string options_;
  bool shares_host_memory_;
  driver::Traits traits_;
  OwnedQueue mapping_queue_;
};

}  // namespace

std::unique_ptr<driver::Context> open_context(cl_device_id device, const std::string& id) {
  return std::make_unique<Context>(device, id);
}

}  // namespace heddle::opencl
