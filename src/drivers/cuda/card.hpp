// One CUDA card's primary context, through which every driver call is made.
#pragma once

#include <cuda.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "core/driver.hpp"

namespace heddle::cuda {

/// Throws DeviceError, naming `device` and `action`, unless the call succeeded.
void check(CUresult result, std::string_view device, std::string_view action);

struct Anchor;

class Card {
 public:
  Card(CUdevice device, std::string id);

  /// Makes a driver call, and leaves the thread's own context as it was.
  template <class Function, class... Args>
  CUresult attempt(Function function, Args... args) const noexcept {
    if (const CUresult pushed = cuCtxPushCurrent(context_); pushed != CUDA_SUCCESS) return pushed;
    const CUresult result = function(args...);
    cuCtxPopCurrent(nullptr);
    return result;
  }

  template <class Function, class... Args>
  void call(std::string_view action, Function function, Args... args) const {
    check(attempt(function, args...), id_, action);
  }

  /// Does `work` with the card's context current, and begins its errors with the card's id.
  void within(const std::function<void()>& work) const;

  [[nodiscard]] const std::string& id() const noexcept { return id_; }
  /// The driver gives times as floats, which grow coarse with the distance from an anchor.
  [[nodiscard]] std::shared_ptr<const Anchor> recent_anchor() const;
  [[nodiscard]] double seconds_between(CUevent start, CUevent end) const;

  /// Shared while a stream is captured, because waiting for the whole card would break that.
  mutable std::shared_mutex captures;

 private:
  std::string id_;
  CUcontext context_ = nullptr;
  mutable std::mutex anchor_mutex_;
  mutable std::shared_ptr<const Anchor> anchor_;
};

/// Owns a driver object. Failing to destroy one is ignored: the driver may have shut down already.
template <class Raw, CUresult (*Destroy)(Raw)>
class Owned {
 public:
  explicit Owned(const Card& card) : card_(card) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (raw) card_.attempt(Destroy, raw);
  }

  Raw raw{};

 private:
  const Card& card_;
};

using OwnedEvent = Owned<CUevent, cuEventDestroy>;

/// One moment on the card's clock and the host's.
struct Anchor {
  explicit Anchor(const Card& owner);
  /// When an event with timing was reached.
  [[nodiscard]] std::chrono::steady_clock::time_point time_of(CUevent reached) const;

  const Card& card;
  OwnedEvent event;
  std::chrono::steady_clock::time_point time;
};

struct Buffer final : driver::Buffer {
  explicit Buffer(const Card& card) : memory(card) {}
  /// Empty if it is the caller's.
  Owned<CUdeviceptr, cuMemFree> memory;
};

struct Kernel final : driver::Kernel {
  explicit Kernel(const Card& card) : module(card) {}
  [[nodiscard]] int max_threads() const noexcept override { return threads; }

  Owned<CUmodule, cuModuleUnload> module;
  CUfunction function = nullptr;
  int threads = 0;
  /// It waits by itself for the kernel before it; see AWAIT_EARLIER_KERNELS in the prelude.
  bool starts_early = false;
};

int attribute(CUdevice device, CUdevice_attribute which);
std::unique_ptr<driver::Stream> make_stream(const Card& card);
std::unique_ptr<driver::Stream> adopt_stream(const Card& card, CUstream stream);
std::unique_ptr<driver::Context> open_context(CUdevice device, const std::string& id);

}  // namespace heddle::cuda
