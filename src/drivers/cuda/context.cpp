#include "card.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "heddle/version.hpp"
#include "nvrtc.hpp"

namespace heddle::cuda {
namespace {

struct PageLocked final : driver::PageLocked {
  explicit PageLocked(const Card& card) : memory(card) {}
  [[nodiscard]] std::byte* data() const noexcept override {
    return static_cast<std::byte*>(memory.raw);
  }

  Owned<void*, cuMemFreeHost> memory;
};

class Context final : public driver::Context {
 public:
  Context(CUdevice device, const std::string& id)
      : device_(device),
        card_(device, id),
        capability_(10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                    attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
        group_local_bytes_(
            attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
        traits_{.dialect = driver::Dialect::cuda,
                .unit_local_bytes =
                    attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                .max_argument_bytes = 4096,
                .max_buffer_bytes = std::numeric_limits<std::int64_t>::max(),
                .compiler =
                    fmt::format("Heddle {}, NVRTC {}, sm_{}", version(), CUDA_VERSION, capability_),
                .has_hopper_tensor_cores = capability_ == 90} {}

  [[nodiscard]] const driver::Traits& traits() const noexcept override { return traits_; }

  std::unique_ptr<driver::Buffer> allocate(std::int64_t bytes) override {
    auto buffer = std::make_unique<Buffer>(card_);
    card_.call(fmt::format("allocate {} bytes", bytes), cuMemAlloc, &buffer->memory.raw, bytes);
    buffer->address = {nullptr, static_cast<std::intptr_t>(buffer->memory.raw)};
    return buffer;
  }

  std::unique_ptr<driver::PageLocked> allocate_page_locked(std::int64_t bytes) override {
    auto locked = std::make_unique<PageLocked>(card_);
    card_.call(fmt::format("page-lock {} bytes", bytes), cuMemHostAlloc, &locked->memory.raw, bytes,
               CU_MEMHOSTALLOC_PORTABLE);
    return locked;
  }

  std::unique_ptr<driver::Stream> make_stream() override { return cuda::make_stream(card_); }

  const std::string& blas_problem() override {
    static const auto* const problem = new auto(os::plugin_problem("cublas", "heddle_open_cublas"));
    return *problem;
  }

  std::string compile(const std::string& source) override {
    std::string binary;
    with_nvrtc("heddle_compile_cuda", [&](void* entry) {
      reinterpret_cast<decltype(&heddle_compile_cuda)>(entry)(source, capability_, binary);
    });
    return binary;
  }

  std::unique_ptr<driver::Kernel> load(const std::string& binary) override {
    auto kernel = load(binary, "run");
    int architecture = 0;
    card_.call("load a kernel", cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
               kernel->function);
    int driver_version = 0;
    card_.call("load a kernel", cuDriverGetVersion, &driver_version);
    // Before CUDA 12.3, graphs could not hold such launches.
    kernel->starts_early = architecture >= 90 && driver_version >= 12030;
    return kernel;
  }

  driver::UserBinary compile(const std::string& source, const std::string& kernel,
                             bool fuses) override {
    driver::UserBinary compiled;
    with_nvrtc("heddle_compile_user_cuda", [&](void* entry) {
      reinterpret_cast<decltype(&heddle_compile_user_cuda)>(entry)(source, kernel, capability_,
                                                                   fuses, compiled);
    });
    return compiled;
  }

  std::unique_ptr<driver::Kernel> load(const driver::UserBinary& compiled) override {
    return load(compiled.binary, compiled.symbol.c_str());
  }

  [[nodiscard]] driver::Home home() const noexcept override { return {nullptr, device_}; }

  std::unique_ptr<driver::Stream> adopt_stream(void* handle) override {
    return cuda::adopt_stream(card_, static_cast<CUstream>(handle));
  }

  std::unique_ptr<driver::Buffer> adopt_memory(detail::Address& first,
                                               std::int64_t bytes) override {
    std::intptr_t start = 0;
    std::int64_t size = 0;
    std::array which{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, 2> values{&start, &size};
    card_.call("query a pointer", cuPointerGetAttributes, 2, which.data(), values.data(),
               first.start);
    if (first.start + bytes > start + size)
      fail_input("view: its shape and strides reach past the memory on {}", card_.id());
    auto buffer = std::make_unique<Buffer>(card_);
    buffer->address = {nullptr, first.start / 16 * 16};
    return buffer;
  }

  bool finish_all() override {
    const std::scoped_lock no_capture{card_.captures};
    card_.call("finish its work", cuCtxSynchronize);
    return true;
  }

 private:
  void with_nvrtc(const char* symbol, const std::function<void(void*)>& compile) const try {
    compile(os::plugin_symbol("nvrtc", symbol));
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    fail_device("{}: cannot compile a kernel: {}", card_.id(), error.what());
  }

  std::unique_ptr<Kernel> load(const std::string& binary, const char* symbol) const {
    constexpr std::string_view action = "load a kernel";
    auto kernel = std::make_unique<Kernel>(card_);
    card_.call(action, cuModuleLoadData, &kernel->module.raw, binary.c_str());
    card_.call(action, cuModuleGetFunction, &kernel->function, kernel->module.raw, symbol);
    card_.call(action, cuFuncGetAttribute, &kernel->threads,
               CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function);
    int fixed_bytes = 0;
    card_.call(action, cuFuncGetAttribute, &fixed_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
               kernel->function);
    card_.call(action, cuFuncSetAttribute, kernel->function,
               CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, group_local_bytes_ - fixed_bytes);
    return kernel;
  }

  CUdevice device_;
  Card card_;
  int capability_;
  int group_local_bytes_;
  driver::Traits traits_;
};

}  // namespace

std::unique_ptr<driver::Context> open_context(CUdevice device, const std::string& id) {
  return std::make_unique<Context>(device, id);
}

}  // namespace heddle::cuda
