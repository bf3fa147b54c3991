// Device memory that is reused, because allocating and freeing it stalls the device.
#pragma once

#include <atomic>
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

  /// Holds no more than the device's memory, and keeps at most an eighth of that unused.
  BufferPool(driver::Context& context, const DeviceInfo& device)
      : context_(context), device_(device) {}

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
  const DeviceInfo& device_;
  Origin origin_;
  std::mutex mutex_;
  /// Oldest first.
  std::deque<Block> idle_;
  std::int64_t idle_bytes_ = 0;
  std::atomic<std::int64_t> leased_bytes_ = 0;
  std::vector<std::weak_ptr<driver::Stream>> streams_;
};

}  // namespace heddle::gpu
