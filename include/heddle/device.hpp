// The devices of this machine, and the reasons why others are absent.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

namespace detail {
class Backend;
}

/// A figure that does not apply to a device is 0 or empty.
struct DeviceInfo {
  /// "cpu", "cuda:0", "opencl:1" or "reference".
  std::string id;
  std::string name;
  /// "cpu", "gpu", "accelerator" or "reference".
  std::string kind;
  /// The instruction set, compute capability or OpenCL version.
  std::string version;
  std::string driver_version;
  /// The same for one card under CUDA and OpenCL, and "host" for all that use the processor's
  /// cores.
  std::string hardware;
  std::int64_t memory_bytes = 0;
  /// The most that one work-group can use.
  std::int64_t local_memory_bytes = 0;
  /// Threads of the CPU, or compute units of a GPU.
  int units = 0;
  int max_group_size = 0;
  bool has_f64 = false;
  bool shares_host_memory = false;
  /// Has IEEE fused multiply-add, square root and subnormals, so filters give the CPU's bits.
  bool same_bits = false;
};

/// A handle that is cheap to copy. A device starts on first use and stays until the process ends.
class Device {
 public:
  /// Throws InputError for text that is no device id, and DeviceError for an absent device.
  explicit Device(std::string_view id);
  explicit Device(detail::Backend& backend) noexcept : backend_(&backend) {}

  [[nodiscard]] const DeviceInfo& info() const noexcept;
  [[nodiscard]] const std::string& id() const noexcept { return info().id; }
  [[nodiscard]] const std::string& name() const noexcept { return info().name; }
  [[nodiscard]] detail::Backend& backend() const noexcept { return *backend_; }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  detail::Backend* backend_;
};

/// The host, the CUDA driver or one OpenCL platform.
struct Platform {
  /// "host", "cuda" or "opencl".
  std::string api;
  std::string name;
  std::string version;
  /// Why it has no devices, if it has none.
  std::string problem;
  std::vector<Device> devices;
};

/// Every platform, those without a device too. Loads every driver.
std::vector<Platform> platforms();

/// Every device: the CPU, CUDA cards, OpenCL devices, then the reference. Loads every driver.
std::vector<Device> devices();

}  // namespace heddle
