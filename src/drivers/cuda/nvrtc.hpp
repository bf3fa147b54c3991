// What the nvrtc plug-in exports.
#pragma once

#include <string>

#include "core/driver.hpp"

/// Compiles CUDA C++ for a compute capability such as 90, into a cubin, or into PTX if the card is
/// newer than NVRTC. Throws DeviceError with the compiler's log.
extern "C" void heddle_compile_cuda(const std::string& source, int capability, std::string& binary);

/// Likewise for one kernel of a user's source, but the log comes in an InputError.
extern "C" void heddle_compile_user_cuda(const std::string& source, const std::string& kernel,
                                         int capability, bool fuses,
                                         heddle::driver::UserBinary& compiled);
