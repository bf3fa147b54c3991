// Rows of an array in device memory, and the stream and scratch memory that work on them.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gpu/backend.hpp"
#include "ops/rows.hpp"

namespace heddle::gpu {

/// Some or all rows of an array, a row being an index of its first axis.
struct Region {
  const driver::Buffer* buffer;
  /// Of the first row held.
  std::int64_t offset;
  Strides strides;
  Rows rows;
  /// The low bits of the buffer's own address. 0 unless it wraps host memory.
  std::int64_t misalignment = 0;

  /// The offset that row 0 would have if the rows before `rows.first` were held too.
  [[nodiscard]] std::int64_t origin() const noexcept { return offset - rows.first * strides[0]; }
};

/// All of a view of a GPU's memory.
inline Region region_of(const ConstView& view) {
  return {&buffer_of(view), view.location().offset, view.strides(), {0, view.shape()[0]}};
}

/// A stream, and buffers that only its commands use.
class Workspace {
 public:
  enum class Use { even_pass, odd_pass, input, output };

  Workspace(BufferPool& pool, std::shared_ptr<driver::Stream> stream)
      : pool_(pool), stream_(std::move(stream)) {}

  [[nodiscard]] driver::Stream& stream() const noexcept { return *stream_; }

  /// The same buffer from call to call, as long as it is large enough.
  const BufferPool::Lease& lease(Use use, std::int64_t bytes) {
    auto& [held, capacity] = buffers_[static_cast<std::size_t>(use)];
    if (capacity < bytes) {
      if (capturing) kept.push_back(held);
      held.reset();
      capacity = 0;
      held = pool_.lease(bytes);
      capacity = bytes;
    }
    return held;
  }
  const driver::Buffer& buffer(Use use, std::int64_t bytes) { return *lease(use, bytes); }
  void release() { buffers_ = {}; }

  /// While commands are captured, whatever they name goes into `kept` instead of being dropped.
  bool capturing = false;
  std::vector<std::shared_ptr<const void>> kept;
  /// Of the present op: whether one of its own kernels has started, and whether they write to the
  /// host's memory itself.
  bool has_launched = false;
  bool writes_to_host = false;

 private:
  BufferPool& pool_;
  std::shared_ptr<driver::Stream> stream_;
  std::array<std::pair<BufferPool::Lease, std::int64_t>, 4> buffers_{};
};

}  // namespace heddle::gpu
