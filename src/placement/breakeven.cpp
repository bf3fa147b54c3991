#include "placement/breakeven.hpp"

#include <cmath>

namespace heddle::placement {

Breakeven breakeven(const Probe& probe, const DeviceProfile& cpu, const DeviceProfile& device) {
  // A load depends only on the shapes, and on whether two inputs are the same.
  std::array<std::byte, 2> nothing{};
  const Operands unread = [&](Pool /*pool*/, DType dtype, const Shape& shape, int skipped) {
    return View{&nothing[skipped], dtype, shape};
  };
  const auto cross = [&](bool on_host) {
    Crossover found;
    const double step = probe.square ? std::exp2(1.0 / 8) : std::exp2(1.0 / 4);
    for (double size = (probe.square ? 2 : 4) * static_cast<double>(probe.largest); size >= 8;
         size /= step) {
      const Load load = load_of(probe.make(std::llround(size), unread));
      const double transfer = on_host ? device.transfer_seconds(load, false) : 0;
      const double speedup = cpu.kernel_seconds(load) / (device.kernel_seconds(load) + transfer);
      if (found.speedup == 0) found.speedup = speedup;
      if (speedup <= 1) break;
      found.size = std::llround(size);
    }
    return found;
  };
  return {cross(true), cross(false)};
}

}  // namespace heddle::placement
