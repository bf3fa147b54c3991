#include "handle.hpp"

#include "core/fail.hpp"

namespace heddle::opencl {
namespace {

/// The errors that a right program can meet. For the others the number is enough.
std::string_view cause_of(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "out of memory";
    case CL_OUT_OF_RESOURCES: return "out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "out of host memory";
    case CL_INVALID_BUFFER_SIZE: return "the device allows no buffer that large";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "a command failed on the device";
    default: return "the driver refused";
  }
}

}  // namespace

void check(cl_int status, std::string_view device, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const std::string message =
      fmt::format("{}: cannot {}: {} (OpenCL error {})", device, action, cause_of(status), status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
      status == CL_OUT_OF_HOST_MEMORY) {
    throw driver::OutOfMemory(message);
  }
  throw DeviceError(message);
}

}  // namespace heddle::opencl
