// The one Backend of each device. Drivers load when one of their devices is first asked for.
#pragma once

#include "ops/executor.hpp"

namespace heddle {

detail::Backend& cpu_backend();

}  // namespace heddle
