// Why a call runs where it does. docs/placement.md has the rules.
#pragma once

#include <string>
#include <vector>

namespace heddle {

/// What one device is expected to take over a whole call, in seconds.
struct Prediction {
  std::string device;
  /// These three happen only once: starting the device, compiling or loading kernels, and bringing
  /// roaming arrays to it.
  double start = 0;
  double compile = 0;
  double move = 0;
  /// What earlier calls have lost by not running there, which is set against those three.
  double credit = 0;
  /// These two come with every call.
  double transfer = 0;
  double kernel = 0;
  /// Its part of the call, from 0 to 1.
  double share = 0;
  /// Why it cannot have the call, if so.
  std::string excluded;

  [[nodiscard]] double total() const noexcept { return start + compile + move + transfer + kernel; }
};

struct Placement {
  std::string op;
  std::vector<Prediction> predictions;
  /// The ids of the devices that have a share.
  std::vector<std::string> chosen;
  std::string reason;
  /// Whether the predictions come from a calibration, and not from estimates.
  bool calibrated = false;
};

/// A table of the predictions, and a line on the choice.
std::string to_string(const Placement& placement);

/// Measures every device in under 15 seconds, and stores the profile for this and later programs.
/// Throws InputError if it cannot be stored.
void calibrate();

}  // namespace heddle
