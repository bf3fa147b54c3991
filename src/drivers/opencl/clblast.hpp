// What the clblast plug-in exports.
#pragma once

#include <CL/cl.h>

#include <array>

#include "core/blas.hpp"

/// The buffers hold A, B and C, from offsets in bytes. Throws DeviceError with CLBlast's status.
extern "C" void heddle_clblast_gemm(cl_command_queue queue, const heddle::BlasGemm& product,
                                    const std::array<cl_mem, 3>& buffers,
                                    const std::array<std::int64_t, 3>& offsets);
