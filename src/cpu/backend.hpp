// The `cpu` device.
#pragma once

#include <memory>

#include "ops/executor.hpp"

namespace heddle::cpu {

std::unique_ptr<detail::Backend> make_backend();

}  // namespace heddle::cpu
