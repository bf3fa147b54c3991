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

std::shared_ptr<const Anchor> Card::recent_anchor() const {
  const std::scoped_lock lock{anchor_mutex_};
  if (!anchor_ || std::chrono::steady_clock::now() - anchor_->time > std::chrono::seconds{10})
    anchor_ = std::make_shared<Anchor>(*this);
  return anchor_;
}

Anchor::Anchor(const Card& owner) : card(owner), event(owner) {
  constexpr std::string_view action = "read its clock";
  Owned<CUstream, cuStreamDestroy> stream{card};
  card.call(action, cuStreamCreate, &stream.raw, CU_STREAM_NON_BLOCKING);
  card.call(action, cuEventCreate, &event.raw, CU_EVENT_DEFAULT);
  card.call(action, cuEventRecord, event.raw, stream.raw);
  card.call(action, cuEventSynchronize, event.raw);
  time = std::chrono::steady_clock::now();
}

std::chrono::steady_clock::time_point Anchor::time_of(CUevent reached) const {
  const std::chrono::duration<double> since{card.seconds_between(event.raw, reached)};
  return time + std::chrono::duration_cast<std::chrono::nanoseconds>(since);
}

}  // namespace heddle::cuda
