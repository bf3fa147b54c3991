// What `heddle calibrate` and `heddle breakeven` report.
#pragma once

#include "placement/breakeven.hpp"
#include "runtime/calibration.hpp"

namespace heddle::cli {

/// One line of the calibration, for one device.
struct Figure {
  std::string_view key;
  std::string_view unit;
  double value;
  bool measured;
};

std::vector<Figure> figures_of(const placement::DeviceProfile& device);

struct Advice {
  const placement::Probe& probe;
  std::string device;
  placement::Breakeven sizes;
  bool measured;
  std::string sentence;
};

}  // namespace heddle::cli
