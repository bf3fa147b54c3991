#include <array>
#include <limits>
#include <mutex>
#include <thread>
#include <vector>

#include "card.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "cublas.hpp"

namespace heddle::cuda {
namespace {

CUdeviceptr address(const driver::Buffer& buffer, std::int64_t offset) {
  return buffer.address.start + offset;
}

struct Marker final : driver::Marker {
  explicit Marker(const Card& owner) : card(owner), event(owner) {}

  void wait() override { card.call("finish its work", cuEventSynchronize, event.raw); }

  bool reached() override {
    const CUresult result = card.attempt(cuEventQuery, event.raw);
    if (result == CUDA_ERROR_NOT_READY) return false;
    check(result, card.id(), "finish its work");
    return true;
  }

  const Card& card;
  OwnedEvent event;
};

struct Interval final : driver::Interval {
  explicit Interval(const Card& card) : anchor(card.recent_anchor()), start(card), end(card) {}

  Times times() override {
    end.wait();
    return {anchor->time_of(start.raw), end.card.seconds_between(start.raw, end.event.raw)};
  }

  std::shared_ptr<const Anchor> anchor;
  OwnedEvent start;
  Marker end;
};

struct Graph final : driver::Graph {
  explicit Graph(const Card& card) : executable(card) {}
  Owned<CUgraphExec, cuGraphExecDestroy> executable;
};

class Stream final : public driver::Stream {
 public:
  explicit Stream(const Card& card) : card_(card), own_(card), cublas_workspace_(card) {
    card_.call("make a stream", cuStreamCreate, &own_.raw, CU_STREAM_NON_BLOCKING);
    stream_ = own_.raw;
  }

  Stream(const Card& card, CUstream callers)
      : card_(card), stream_(callers), own_(card), cublas_workspace_(card) {
    share();
  }

  ~Stream() override {
    if (!cublas_) return;
    const auto close = [&] { return cublas_.reset(), CUDA_SUCCESS; };
    // If the driver has shut down already, cuBLAS must not be called.
    if (card_.attempt(close) != CUDA_SUCCESS) (void)cublas_.release();
  }

  void upload(const std::byte* source, const driver::Buffer& target, std::int64_t offset,
              std::int64_t bytes) override {
    enqueue("upload", cuMemcpyHtoDAsync, address(target, offset), source, bytes, stream_);
  }

  void download(const driver::Buffer& source, std::int64_t offset, std::byte* target,
                std::int64_t bytes) override {
    enqueue("download", cuMemcpyDtoHAsync, target, address(source, offset), bytes, stream_);
  }

  void copy(const driver::Buffer& source, std::int64_t source_offset, const driver::Buffer& target,
            std::int64_t target_offset, std::int64_t bytes) override {
    enqueue("copy", cuMemcpyDtoDAsync, address(target, target_offset),
            address(source, source_offset), bytes, stream_);
  }

  void launch(const driver::Launch& launch) override {
    if (launch.groups > std::numeric_limits<std::int32_t>::max()) {
      fail_device("{}: cannot launch {} groups at once", card_.id(), launch.groups);
    }
    std::array<const void*, driver::max_kernel_buffers + 1> parameters{};
    std::size_t count = 0;
    for (const driver::Buffer* buffer : launch.buffers) {
      parameters[count++] = &buffer->address.start;
    }
    parameters[count] = launch.arguments.data();
    const auto& kernel = *static_cast<const Kernel*>(launch.kernel);
    CUlaunchAttribute early_start{};
    early_start.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    early_start.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig shape{static_cast<unsigned>(launch.groups),
                               1,
                               1,
                               static_cast<unsigned>(launch.threads),
                               1,
                               1,
                               static_cast<unsigned>(launch.local_bytes),
                               stream_,
                               &early_start,
                               kernel.starts_early ? 1U : 0U};
    enqueue("launch a kernel", cuLaunchKernelEx, &shape, kernel.function,
            const_cast<void**>(parameters.data()), nullptr);
  }

  void launch(const driver::UserLaunch& launch) override {
    std::vector<CUdeviceptr> addresses(launch.arguments.size());
    std::vector<const void*> parameters;
    for (std::size_t i = 0; const auto& [array, number] : launch.arguments) {
      if (array.buffer) addresses[i] = address(*array.buffer, array.offset);
      parameters.push_back(array.buffer ? static_cast<const void*>(&addresses[i]) : number.data());
      ++i;
    }
    const auto& [kernel, groups, threads, local_bytes, arguments] = launch;
    enqueue("launch a kernel", cuLaunchKernel, static_cast<const Kernel*>(kernel)->function,
            groups[0], groups[1], groups[2], threads[0], threads[1], threads[2], local_bytes,
            stream_, const_cast<void**>(parameters.data()), nullptr);
  }

  void gemm(const BlasGemm& product, const std::array<driver::Place, 3>& matrices) override {
    // What NVIDIA advises for Hopper. Without one, cuBLAS would allocate within each graph.
    constexpr std::size_t workspace_bytes = 32 << 20;
    if (!cublas_workspace_.raw)
      card_.call("allocate for cuBLAS", cuMemAlloc, &cublas_workspace_.raw, workspace_bytes);
    const auto at = [&](int i) { return address(*matrices[i].buffer, matrices[i].offset); };
    const Command command{*this};
    card_.within([&] {
      if (!cublas_) {
        reinterpret_cast<decltype(&heddle_open_cublas)>(
            os::plugin_symbol("cublas", "heddle_open_cublas"))(stream_, cublas_workspace_.raw,
                                                               workspace_bytes, cublas_);
      }
      cublas_->gemm(product, {at(0), at(1), at(2)});
    });
  }

  std::shared_ptr<driver::Marker> mark() override {
    const std::scoped_lock lock{mutex_};
    return is_out_of_reach() ? last_ : new_marker();
  }

  std::shared_ptr<Marker> new_marker() {
    auto marker = std::make_shared<Marker>(card_);
    card_.call("make an event", cuEventCreate, &marker->event.raw, CU_EVENT_DISABLE_TIMING);
    record(marker->event);
    return marker;
  }

  void wait_for(driver::Marker& marker) override {
    card_.call("wait for an event", cuStreamWaitEvent, stream_,
               static_cast<Marker&>(marker).event.raw, 0);
  }

  void finish() override {
    if (!own_.raw) return mark()->wait();
    finish_by([&] { card_.call("finish its work", cuStreamSynchronize, stream_); });
  }

  std::unique_ptr<driver::Interval> time(const std::function<void()>& commands) override {
    auto interval = std::make_unique<Interval>(card_);
    card_.call("make an event", cuEventCreate, &interval->start.raw, CU_EVENT_DEFAULT);
    card_.call("make an event", cuEventCreate, &interval->end.event.raw, CU_EVENT_DEFAULT);
    record(interval->start);
    commands();
    record(interval->end.event);
    return interval;
  }

  std::unique_ptr<driver::Graph> capture(const std::function<void()>& commands) override {
    const std::shared_lock capturing{card_.captures};
    // Relaxed, so that `commands` may allocate and compile, and other threads may do as they like.
    card_.call("record a graph", cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
    Owned<CUgraph, cuGraphDestroy> captured{card_};
    try {
      commands();
    } catch (...) {
      card_.attempt(cuStreamEndCapture, stream_, &captured.raw);
      throw;
    }
    card_.call("record a graph", cuStreamEndCapture, stream_, &captured.raw);
    auto graph = std::make_unique<Graph>(card_);
    card_.call("build a graph", cuGraphInstantiateWithFlags, &graph->executable.raw, captured.raw,
               0);
    return graph;
  }

  void launch(const driver::Graph& graph) override {
    enqueue("launch a graph", cuGraphLaunch, static_cast<const Graph&>(graph).executable.raw,
            stream_);
  }

  void* share() override {
    const std::scoped_lock lock{mutex_};
    if (!last_) last_ = new_marker();
    return stream_;
  }

  void borrow(const std::function<void()>& commands) override {
    CUstreamCaptureStatus status{};
    card_.call("query a stream", cuStreamIsCapturing, stream_, &status);
    if (status != CU_STREAM_CAPTURE_STATUS_NONE)
      fail_input("{}: the stream is being captured; use Queue::record instead", card_.id());
    if (stream_ == CU_STREAM_PER_THREAD) wait_for(*mark());
    borrower_ = std::this_thread::get_id();
    try {
      commands();
    } catch (...) {
      give_back();
      throw;
    }
    give_back();
  }

 private:
  /// Between calls the caller may destroy a shared stream or record a graph on it, and to other
  /// threads cudaStreamPerThread means another. So then a marker of the last call stands for it.
  [[nodiscard]] bool is_out_of_reach() const {
    return last_ && borrower_ != std::this_thread::get_id();
  }

  void give_back() {
    borrower_ = std::thread::id{};
    const std::scoped_lock lock{mutex_};
    if (last_.use_count() == 1) return record(last_->event);
    last_ = new_marker();
  }

  void record(const OwnedEvent& event) {
    card_.call("record an event", cuEventRecord, event.raw, stream_);
  }

  template <class... Args>
  void enqueue(std::string_view action, Args... args) {
    const Command command{*this};
    card_.call(action, args...);
  }

  const Card& card_;
  CUstream stream_;
  Owned<CUstream, cuStreamDestroy> own_;
  Owned<CUdeviceptr, cuMemFree> cublas_workspace_;
  std::unique_ptr<Cublas> cublas_;
  std::atomic<std::thread::id> borrower_;
  std::mutex mutex_;
  /// Null unless it is shared. Guarded by `mutex_`.
  std::shared_ptr<Marker> last_;
};

}  // namespace

std::unique_ptr<driver::Stream> adopt_stream(const Card& card, CUstream stream) {
  return std::make_unique<Stream>(card, stream);
}

std::unique_ptr<driver::Stream> make_stream(const Card& card) {
  return std::make_unique<Stream>(card);
}

}  // namespace heddle::cuda
