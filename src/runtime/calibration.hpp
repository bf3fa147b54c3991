// Measuring the machine.
#pragma once

#include <map>

#include "placement/profile.hpp"

namespace heddle {

struct Calibration {
  placement::Profile profile;
  /// Absent if it could not be stored.
  std::optional<std::filesystem::path> file;
  /// By id, for the devices that failed.
  std::map<std::string, std::string> problems;

  /// Throws InputError if there is no file.
  void require_stored() const;
};

/// What there is no time to compile keeps its estimate. The profile is stored and put to use.
Calibration run_calibration();

/// Fused multiply-adds a second, in f32, of the hardware behind a device.
double measure_peak(const Device& device);

}  // namespace heddle
