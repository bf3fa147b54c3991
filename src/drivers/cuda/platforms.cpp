// The cuda plug-in's entry point: lists the cards without starting any.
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
  return {std::move(info), [device](const std::string& id) { return open_context(device, id); }};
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

}  // namespace heddle::cuda
