// How fast this machine's devices are: as measured, or else as safely estimated.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heddle/device.hpp"
#include "placement/load.hpp"

namespace heddle::placement {

/// The time of a call that is waited for, against its amount.
struct Curve {
  struct Knot {
    double amount;
    double seconds;
  };

  /// A straight line from one call's overhead on.
  static Curve line(double overhead_seconds, double amount_per_second);

  [[nodiscard]] double seconds(double amount) const noexcept;
  /// At the largest amount.
  [[nodiscard]] double rate() const noexcept { return knots.back().amount / knots.back().seconds; }

  /// One at least, and ascending.
  std::vector<Knot> knots;
  bool measured = false;
};

struct DeviceProfile {
  DeviceInfo info;
  /// To load the driver and open the device.
  double start_seconds = 0;
  /// For the kernel of a small filter.
  double compile_seconds = 0;
  /// What an op that takes host arrays whole adds to their transfers and its kernel.
  double staging_seconds = 0;
  std::array<Curve, task_count> curves;
  /// Real times over predicted ones, by family, where no calibration has been run.
  std::map<std::uint64_t, double> learnt;

  [[nodiscard]] bool is_cpu() const noexcept { return info.id == "cpu"; }
  [[nodiscard]] auto& operator[](this auto& self, Task task) noexcept {
    return self.curves[std::to_underlying(task)];
  }

  [[nodiscard]] double kernel_seconds(const Load& load) const noexcept;
  /// What the arrays on the host add to that.
  [[nodiscard]] double transfer_seconds(const Load& load, bool page_locked) const noexcept;
};

/// Figures that few devices of this kind fall short of, so that none is chosen in vain.
DeviceProfile estimate(const DeviceInfo& info);

struct Profile {
  /// The CPU first.
  std::vector<DeviceProfile> devices;
  /// The drivers, "cuda" and "opencl", whose devices are all among those.
  std::vector<std::string> listed;
  bool calibrated = false;
};

/// The one stored for this processor, thread count, set of drivers and version of Heddle.
std::optional<Profile> load_profile(const DeviceInfo& cpu);
/// Gives the file, unless it could not be written.
std::optional<std::filesystem::path> store_profile(const Profile& profile);

}  // namespace heddle::placement
