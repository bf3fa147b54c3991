// The cuda plug-in's entry points: lists the cards without starting any, and finds a handle's.
#include <array>
#include <bit>

#include "card.hpp"
#include "core/fail.hpp"

namespace heddle::cuda {
namespace {

driver::DeviceEntry describe(int index, const std::string& driver_version) {
  constexpr std::string_view action = "query a card";
  CUdevice device = 0;
  std::array<char, 256> name{};
  std::size_t memory = 0;
  CUuuid uuid{};
  check(cuDeviceGet(&device, index), "cuda", action);
  check(cuDeviceGetName(name.data(), name.size() - 1, device), "cuda", action);
  check(cuDeviceTotalMem(&memory, device), "cuda", action);
  check(cuDeviceGetUuid_v2(&uuid, device), "cuda", action);

  DeviceInfo info;
  info.name = name.data();
  info.kind = "gpu";
  info.version = fmt::format("compute capability {}.{}",
                             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  info.driver_version = driver_version;
  info.hardware =
      fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<std::uint8_t, 16>>(uuid), ""));
  info.memory_bytes = static_cast<std::int64_t>(memory);
  info.local_memory_bytes =
      attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  info.units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info.max_group_size = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.has_f64 = info.same_bits = true;
  return {std::move(info), [device](const std::string& id) { return open_context(device, id); },
          device};
}

}  // namespace

extern "C" void heddle_list_platforms(std::vector<driver::PlatformEntry>& platforms) {
  int version = 0;
  int count = 0;
  check(cuInit(0), "cuda", "start the driver");
  check(cuDriverGetVersion(&version), "cuda", "query the driver");
  check(cuDeviceGetCount(&count), "cuda", "count the cards");
  auto& platform = platforms.emplace_back();
  platform.name = "CUDA";
  platform.version = fmt::format("{}.{}", version / 1000, version % 1000 / 10);
  if (version / 1000 < CUDA_VERSION / 1000) {
    platform.problem = fmt::format("the driver supports CUDA {}, but Heddle was built with CUDA {}",
                                   platform.version, CUDA_VERSION / 1000);
    return;
  }
  if (count == 0) platform.problem = "the CUDA driver sees no card";
  for (int index = 0; index < count; ++index)
    platform.devices.push_back(describe(index, platform.version));
}

extern "C" void heddle_home_of_stream(const void* handle, driver::Home& home) {
  CUcontext context = nullptr;
  const CUresult found = cuStreamGetCtx(static_cast<CUstream>(const_cast<void*>(handle)), &context);
  home = {};
  // A default stream, on a thread that has chosen no card.
  if (found == CUDA_ERROR_INVALID_CONTEXT && reinterpret_cast<std::intptr_t>(handle) <= 2) return;
  if (found != CUDA_SUCCESS) fail_input("cuda: that is no stream");
  CUdevice device = 0;
  CUcontext primary = nullptr;
  check(cuCtxPushCurrent(context), "cuda", "query a stream");
  cuCtxGetDevice(&device);
  cuCtxPopCurrent(nullptr);
  check(cuDevicePrimaryCtxRetain(&primary, device), "cuda", "query a stream");
  if (context != primary)
    fail_input(
        "cuda: the stream is not of the card's primary context, which the CUDA runtime uses");
  home.device = device;
}

extern "C" void heddle_home_of_pointer(const void* pointer, driver::Home& home) {
  unsigned type = 0;
  int device = 0;
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> values{&type, &device};
  check(cuPointerGetAttributes(2, which.data(), values.data(),
                               reinterpret_cast<CUdeviceptr>(pointer)),
        "cuda", "query a pointer");
  if (type != CU_MEMORYTYPE_DEVICE)
    fail_input("cuda: the pointer is not to a card's memory; host memory takes heddle::view");
  home = {nullptr, device};
}

}  // namespace heddle::cuda
