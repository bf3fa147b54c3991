// Device memory that is reused, because allocating and freeing it stalls the device.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "core/driver.hpp"
#include "core/fork.hpp"

namespace heddle::gpu {

class BufferPool {
 public:
  using Lease = std::shared_ptr<const driver::Buffer>;

  /// Keeps at most `max_idle_bytes` that nobody uses.
  BufferPool(driver::Context& context, std::int64_t max_idle_bytes)
      : context_(context), max_idle_bytes_(max_idle_bytes) {}

  /// A lease may be dropped while commands on a watched stream still use its buffer.
  [[nodiscard]] Lease lease(std::int64_t bytes);
  void watch(const std::shared_ptr<driver::Stream>& stream);

 private:
  struct Block {
    std::unique_ptr<driver::Buffer> buffer;
    std::int64_t bytes = 0;
    /// After these, nothing uses the buffer.
    std::vector<std::shared_ptr<driver::Marker>> last_uses;
  };

  Block take_idle(std::int64_t bytes);
  void give_back(Block block) noexcept;
  void shrink_to(std::int64_t idle_bytes);

  driver::Context& context_;
  std::int64_t max_idle_bytes_;
  Origin origin_;
  std::mutex mutex_;
  /// Oldest first.
  std::deque<Block> idle_;
  std::int64_t idle_bytes_ = 0;
  std::vector<std::weak_ptr<driver::Stream>> streams_;
};

}  // namespace heddle::gpu
