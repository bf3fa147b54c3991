// The one Backend of each device. Drivers load when one of their devices is first asked for.
#pragma once

#include <array>

#include "ops/executor.hpp"

namespace heddle {

inline constexpr std::array<std::string_view, 2> gpu_apis{"cuda", "opencl"};

detail::Backend& cpu_backend();

/// Of a list with commas. "auto" and "all" stand for every device.
std::vector<Device> devices_named(std::string_view list);

/// Those of one of the two drivers, which this loads.
const std::vector<Platform>& platforms(std::string_view api);
/// Null until that driver has been loaded.
const std::vector<Platform>* loaded_platforms(std::string_view api) noexcept;
void load_drivers();
/// How long it took to load a GPU's driver.
double loading_seconds(const Device& device);

}  // namespace heddle
