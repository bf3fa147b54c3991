// The `cpu` device.
#pragma once

#include <memory>

#include "ops/executor.hpp"

namespace heddle::cpu {

std::unique_ptr<detail::Backend> make_backend();

/// Fused multiply-adds a second, in f32, on all threads.
double measure_peak();

}  // namespace heddle::cpu
