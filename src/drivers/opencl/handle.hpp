// OpenCL objects with owners, errors as exceptions, and what the plug-in's files share.
#pragma once

#include <CL/cl_ext.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/driver.hpp"

namespace heddle::opencl {

/// Throws DeviceError, naming `device` and `action`, unless the status is CL_SUCCESS.
void check(cl_int status, std::string_view device, std::string_view action);

template <class Raw, cl_int (*Release)(Raw)>
struct Releaser {
  void operator()(Raw raw) const noexcept { Release(raw); }
};

template <class Raw, cl_int (*Release)(Raw)>
using Owned = std::unique_ptr<std::remove_pointer_t<Raw>, Releaser<Raw, Release>>;

using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;

/// Reads a value or a string through one of the clGet...Info functions.
template <class Value, class Get, class... Args>
Value query(Get get, Args... args) {
  constexpr std::string_view action = "query the driver";
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    check(get(args..., 0, nullptr, &size), "opencl", action);
    value.resize(size);
    check(get(args..., size, value.data(), nullptr), "opencl", action);
    value.erase(value.find_last_not_of(std::string_view{" \n\0", 3}) + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    check(get(args..., sizeof(Value), &value, nullptr), "opencl", action);
  }
  return value;
}

template <class Value>
Value device_info(cl_device_id device, cl_device_info which) {
  return query<Value>(clGetDeviceInfo, device, which);
}

inline bool has_extension(cl_device_id device, std::string_view name) {
  return device_info<std::string>(device, CL_DEVICE_EXTENSIONS).contains(name);
}

struct OpenDevice {
  std::string id;
  cl_device_id device;
  Owned<cl_context, clReleaseContext> context;
  /// Null without unified shared memory, which SYCL's pointers are.
  clSetKernelArgMemPointerINTEL_fn set_pointer = nullptr;
  clEnqueueMemcpyINTEL_fn copy_pointers = nullptr;

  /// Calls a function that returns an object and reports its status through a last argument.
  template <class Function, class... Args>
  auto create(std::string_view action, Function function, Args... args) const {
    cl_int status = CL_SUCCESS;
    auto* const object = function(args..., &status);
    check(status, id, action);
    return object;
  }
};

struct Buffer final : driver::Buffer {
  explicit Buffer(cl_mem created) : memory(created) { address = {created, 0}; }
  explicit Buffer(std::intptr_t pointer) { address = {nullptr, pointer}; }

  OwnedMemory memory;
};

struct Kernel final : driver::Kernel {
  [[nodiscard]] int max_threads() const noexcept override { return threads; }

  Owned<cl_kernel, clReleaseKernel> kernel;
  int threads = 0;
  /// A kernel object holds its arguments, so setting them and launching must not interleave.
  mutable std::mutex launching;
  /// Of its launches so far. Guarded by `launching`.
  mutable std::size_t widest_grid = 0;
};

std::unique_ptr<driver::Stream> make_stream(const OpenDevice& device, OwnedQueue queue);
/// In the caller's context, unless that is null.
std::unique_ptr<driver::Context> open_context(cl_device_id device, const std::string& id,
                                              cl_context callers);

}  // namespace heddle::opencl
