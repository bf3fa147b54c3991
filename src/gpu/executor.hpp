// Runs the ops of one queue on a GPU.
#pragma once

#include <memory>

#include "gpu/backend.hpp"

namespace heddle::gpu {

std::unique_ptr<Executor> make_executor(Backend& backend, std::shared_ptr<driver::Stream> stream);

}  // namespace heddle::gpu
