// The opencl plug-in's entry points: lists the devices without starting any, and finds a queue's.
#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/fail.hpp"
#include "handle.hpp"

namespace heddle::opencl {
namespace {

/// `get(count, items, &total)` is one of the clGet...IDs functions; `none` is its code for no
/// items.
template <class Item, class Get>
std::vector<Item> list(const Get& get, cl_int none) {
  cl_uint count = 0;
  const cl_int status = get(0, nullptr, &count);
  if (status == none || (status == CL_SUCCESS && count == 0)) return {};
  check(status, "opencl", "list the devices");
  std::vector<Item> items(count);
  check(get(count, items.data(), nullptr), "opencl", "list the devices");
  return items;
}

driver::DeviceEntry describe(cl_device_id device, cl_context callers = nullptr) {
  const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
  const auto arithmetic = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  constexpr cl_device_fp_config exact =
      CL_FP_DENORM | CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  std::vector<std::size_t> sides(device_info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides.size() * sizeof(std::size_t),
                        sides.data(), nullptr),
        "opencl", "query the driver");

  DeviceInfo info;
  info.name = device_info<std::string>(device, CL_DEVICE_NAME);
  info.kind =
      type & CL_DEVICE_TYPE_GPU ? "gpu" : (type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator");
  info.version = device_info<std::string>(device, CL_DEVICE_VERSION);
  info.driver_version = device_info<std::string>(device, CL_DRIVER_VERSION);
  if (std::array<std::uint8_t, 16> uuid{}; info.kind == "cpu") {
    info.hardware = "host";
  } else if (clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr) ==
             CL_SUCCESS) {
    info.hardware = fmt::format("{:02x}", fmt::join(uuid, ""));
  }
  info.memory_bytes =
      static_cast<std::int64_t>(device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  info.local_memory_bytes =
      static_cast<std::int64_t>(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  info.units = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  info.max_group_size = static_cast<int>(
      std::min(sides.at(0), device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)));
  info.has_f64 = has_extension(device, "cl_khr_fp64");
  info.shares_host_memory = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  info.same_bits = (arithmetic & exact) == exact;
  return {std::move(info), [=](const std::string& id) { return open_context(device, id, callers); },
          reinterpret_cast<std::intptr_t>(device)};
}

void describe(cl_platform_id id, driver::PlatformEntry& platform) {
  platform.name = query<std::string>(clGetPlatformInfo, id, CL_PLATFORM_NAME);
  platform.version = query<std::string>(clGetPlatformInfo, id, CL_PLATFORM_VERSION);
  const auto get_devices = [id](auto... args) {
    return clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, args...);
  };
  for (cl_device_id device : list<cl_device_id>(get_devices, CL_DEVICE_NOT_FOUND)) {
    platform.devices.push_back(describe(device));
  }
  if (platform.devices.empty()) platform.problem = fmt::format("{} has no device", platform.name);
}

}  // namespace

extern "C" void heddle_list_platforms(std::vector<driver::PlatformEntry>& platforms) {
  for (cl_platform_id id : list<cl_platform_id>(clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR)) {
    auto& platform = platforms.emplace_back();
    try {
      describe(id, platform);
    } catch (const DeviceError& error) {
      // One broken driver must not hide the others.
      platform.problem = error.what();
    }
  }
  if (platforms.empty()) {
    fail_device(
        "no OpenCL driver is registered: install one, or name its .icd file's folder in "
        "OCL_ICD_VENDORS");
  }
}

extern "C" void heddle_home_of_stream(const void* handle, driver::Home& home) {
  auto* const queue = static_cast<cl_command_queue>(const_cast<void*>(handle));
  if (!queue) fail_input("opencl: the queue is null");
  home = {query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
          query<std::intptr_t>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)};
}

extern "C" void heddle_entry_at(const driver::Home& home, driver::DeviceEntry& entry) {
  entry = describe(std::bit_cast<cl_device_id>(home.device), static_cast<cl_context>(home.context));
}

}  // namespace heddle::opencl
