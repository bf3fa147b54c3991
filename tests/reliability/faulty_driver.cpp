// All these functions take only integers and pointers, so one signature with enough of those
// forwards any of them. That is why the drivers' headers are not included.
#include "faulty_driver.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <bit>
#include <string_view>
#include <tuple>

namespace heddle::test {
namespace {

using Word = std::intptr_t;
using Words = std::array<Word, 11>;
using Function = Word(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

std::atomic<bool> is_armed;
std::atomic<Failure> planned;
std::atomic<std::int64_t> calls_to_go;
std::atomic<const char*> first_victim;
std::atomic<std::int64_t> live;

struct Habits {
  /// Objects that it makes, or with -1 releases.
  int makes = 0;
  /// Where it puts its status, if it returns an object instead.
  int status_at = -1;
  /// Where it may be asked for an event.
  int event_at = -1;
  /// Work on a device that has failed has stopped, so a wait that fails must still wait.
  bool waits = false;
};

/// 0 unless this call is to fail.
int error_for(const char* name) {
  if (!is_armed) return 0;
  const std::int64_t left = calls_to_go--;
  if (left > 0 || (left < 0 && planned != Failure::lost_device)) return 0;
  if (left == 0) first_victim = name;
  const bool is_cuda = std::string_view{name}.starts_with("cu");
  if (planned == Failure::out_of_memory) return is_cuda ? 2 : -4;
  return is_cuda ? 999 : -59;
}

Word forward(const char* name, Function* real, Habits habits, const Words& words) {
  const int error = habits.makes < 0 ? 0 : error_for(name);
  const Word result = error == 0 || habits.waits ? std::apply(real, words) : 0;
  if (error != 0 && habits.status_at < 0) return error;
  if (error != 0) {
    *std::bit_cast<int*>(words[habits.status_at]) = error;
    return 0;
  }
  if (habits.status_at < 0 ? static_cast<int>(result) == 0 : result != 0)
    live += habits.makes + (habits.event_at >= 0 && words[habits.event_at] != 0);
  return result;
}

Function* real_function(std::string_view name) {
  void* const library =
      dlopen(name.starts_with("cu") ? "libcuda.so.1" : "libOpenCL.so.1", RTLD_LAZY);
  return reinterpret_cast<Function*>(dlsym(library, name.data()));
}

}  // namespace

Injection::Injection(Failure failure, std::int64_t call) {
  planned = failure;
  calls_to_go = call;
  first_victim = nullptr;
  is_armed = true;
}

Injection::~Injection() { is_armed = false; }

const char* Injection::victim() { return first_victim; }

std::int64_t live_driver_objects() { return live; }

#define FORWARD(name, ...)                                                                     \
  extern "C" Word name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, \
                       Word j, Word k) {                                                       \
    static Function* const real = real_function(#name);                                        \
    return forward(#name, real, {__VA_ARGS__}, {a, b, c, d, e, f, g, h, i, j, k});             \
  }

// clang-format off
FORWARD(clCreateContext, .makes = 1, .status_at = 5)
FORWARD(clCreateCommandQueue, .makes = 1, .status_at = 3)
FORWARD(clCreateBuffer, .makes = 1, .status_at = 4)
FORWARD(clCreateProgramWithSource, .makes = 1, .status_at = 4)
FORWARD(clCreateProgramWithBinary, .makes = 1, .status_at = 6)
FORWARD(clCreateKernel, .makes = 1, .status_at = 2)
FORWARD(clEnqueueMapBuffer, .status_at = 9, .event_at = 8)
FORWARD(clEnqueueWriteBuffer, .event_at = 8)
FORWARD(clEnqueueReadBuffer, .event_at = 8)
FORWARD(clEnqueueCopyBuffer, .event_at = 8)
FORWARD(clEnqueueNDRangeKernel, .event_at = 8)
FORWARD(clEnqueueUnmapMemObject, .event_at = 5)
FORWARD(clEnqueueMarkerWithWaitList, .event_at = 3)
FORWARD(clEnqueueBarrierWithWaitList, .event_at = 3)
FORWARD(clBuildProgram, .makes = 0)
FORWARD(clFlush, .makes = 0)
FORWARD(clGetDeviceInfo, .makes = 0)
FORWARD(clGetEventInfo, .makes = 0)
FORWARD(clGetEventProfilingInfo, .makes = 0)
FORWARD(clGetKernelWorkGroupInfo, .makes = 0)
FORWARD(clGetProgramInfo, .makes = 0)
FORWARD(clSetKernelArg, .makes = 0)
FORWARD(clFinish, .waits = true)
FORWARD(clWaitForEvents, .waits = true)
FORWARD(clReleaseContext, .makes = -1)
FORWARD(clReleaseCommandQueue, .makes = -1)
FORWARD(clReleaseMemObject, .makes = -1)
FORWARD(clReleaseProgram, .makes = -1)
FORWARD(clReleaseKernel, .makes = -1)
FORWARD(clReleaseEvent, .makes = -1)
FORWARD(cuEventCreate, .makes = 1)
FORWARD(cuGraphInstantiateWithFlags, .makes = 1)
FORWARD(cuMemAlloc_v2, .makes = 1)
FORWARD(cuMemHostAlloc, .makes = 1)
FORWARD(cuModuleLoadData, .makes = 1)
FORWARD(cuStreamCreate, .makes = 1)
FORWARD(cuDeviceGetAttribute, .makes = 0)
FORWARD(cuDevicePrimaryCtxRetain, .makes = 0)
FORWARD(cuEventElapsedTime_v2, .makes = 0)
FORWARD(cuEventQuery, .makes = 0)
FORWARD(cuEventRecord, .makes = 0)
FORWARD(cuFuncGetAttribute, .makes = 0)
FORWARD(cuFuncSetAttribute, .makes = 0)
FORWARD(cuGraphLaunch, .makes = 0)
FORWARD(cuLaunchKernel, .makes = 0)
FORWARD(cuLaunchKernelEx, .makes = 0)
FORWARD(cuMemcpyDtoDAsync_v2, .makes = 0)
FORWARD(cuMemcpyDtoHAsync_v2, .makes = 0)
FORWARD(cuMemcpyHtoDAsync_v2, .makes = 0)
FORWARD(cuModuleGetFunction, .makes = 0)
FORWARD(cuStreamBeginCapture_v2, .makes = 0)
FORWARD(cuStreamWaitEvent, .makes = 0)
FORWARD(cuEventSynchronize, .waits = true)
FORWARD(cuStreamSynchronize, .waits = true)
FORWARD(cuEventDestroy_v2, .makes = -1)
FORWARD(cuGraphExecDestroy, .makes = -1)
FORWARD(cuMemFree_v2, .makes = -1)
FORWARD(cuMemFreeHost, .makes = -1)
FORWARD(cuModuleUnload, .makes = -1)
FORWARD(cuStreamDestroy_v2, .makes = -1)
// clang-format on

}  // namespace heddle::test
