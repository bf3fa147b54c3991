#include "card.hpp"

#include "core/fail.hpp"

namespace heddle::cuda {

void check(CUresult result, std::string_view device, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  cuGetErrorString(result, &cause);
  const std::string message = fmt::format("{}: cannot {}: {} (CUDA error {})", device, action,
                                          cause ? cause : "unknown", static_cast<int>(result));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw driver::OutOfMemory(message);
  throw DeviceError(message);
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(cuDeviceGetAttribute(&value, which, device), "cuda", "query a card");
  return value;
}

Card::Card(CUdevice device, std::string id) : id_(std::move(id)) {
  // The primary context is the one that the CUDA runtime and other libraries use too.
  check(cuDevicePrimaryCtxRetain(&context_, device), id_, "start");
  Owned<CUstream, cuStreamDestroy> stream{*this};
  call("start", cuStreamCreate, &stream.raw, CU_STREAM_NON_BLOCKING);
  call("start", cuEventCreate, &anchor_, CU_EVENT_DEFAULT);
  call("start", cuEventRecord, anchor_, stream.raw);
  call("start", cuEventSynchronize, anchor_);
  anchor_time_ = std::chrono::steady_clock::now();
}

void Card::within(const std::function<void()>& work) const {
  check(cuCtxPushCurrent(context_), id_, "use its context");
  const auto leave = [](const Card* /*card*/) { cuCtxPopCurrent(nullptr); };
  const std::unique_ptr<const Card, decltype(leave)> scope{this, leave};
  try {
    work();
  } catch (const Error& error) {
    fail_device("{}: {}", id_, error.what());
  }
}

double Card::seconds_between(CUevent start, CUevent end) const {
  float milliseconds = 0;
  call("read a time", cuEventElapsedTime, &milliseconds, start, end);
  return milliseconds * 1e-3;
}

std::chrono::steady_clock::time_point Card::host_time(CUevent event) const {
  const std::chrono::duration<double> since{seconds_between(anchor_, event)};
  return anchor_time_ + std::chrono::duration_cast<std::chrono::nanoseconds>(since);
}

}  // namespace heddle::cuda
