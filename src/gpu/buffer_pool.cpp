#include "gpu/buffer_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"

namespace heddle::gpu {
namespace {

/// Sizes that differ by less than a sixteenth share buffers.
std::int64_t size_class(std::int64_t bytes) {
  const auto step =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 16);
  return round_up(std::max<std::int64_t>(bytes, 1), std::clamp<std::int64_t>(step, 512, 16 << 20));
}

// A marker's failure is for its own queue to report, not for whoever needs memory next.

bool has_ended(const std::shared_ptr<driver::Marker>& use) try {
  return use->reached();
} catch (const DeviceError&) {
  return true;
}

/// Waits for all of them. False if any failed.
bool end_well(const std::vector<std::shared_ptr<driver::Marker>>& uses) {
  bool well = true;
  for (const auto& use : uses) {
    try {
      use->wait();
    } catch (const DeviceError&) {
      well = false;
    }
  }
  return well;
}

}  // namespace

BufferPool::Lease BufferPool::lease(std::int64_t bytes) {
  bytes = std::max(bytes, std::min(size_class(bytes), context_.traits().max_buffer_bytes));
  Block block = take_idle(bytes);
  if (!end_well(block.last_uses)) block.buffer.reset();
  block.last_uses.clear();
  if (!block.buffer) {
    const std::int64_t room = device_.memory_bytes - leased_bytes_;
    if (bytes > room) {
      throw driver::OutOfMemory(fmt::format(
          "{}: cannot allocate {} bytes: out of memory, with {} left", device_.id, bytes, room));
    }
    shrink_to(room - bytes);
    try {
      block.buffer = context_.allocate(bytes);
    } catch (const driver::OutOfMemory&) {
      shrink_to(0);
      block.buffer = context_.allocate(bytes);
    }
  }
  leased_bytes_ += bytes;
  return {block.buffer.release(), [this, bytes](driver::Buffer* buffer) {
            if (origin_.inherited()) return;
            leased_bytes_ -= bytes;
            give_back({std::unique_ptr<driver::Buffer>{buffer}, bytes, {}});
          }};
}

void BufferPool::watch(const std::shared_ptr<driver::Stream>& stream) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(streams_, [](const auto& watched) { return watched.expired(); });
  streams_.push_back(stream);
}

BufferPool::Block BufferPool::take_idle(std::int64_t bytes) {
  // Past this many busy buffers of one size, waiting for the oldest beats making another.
  constexpr int enough = 4;
  const std::scoped_lock lock{mutex_};
  const auto oldest = std::ranges::find(idle_, bytes, &Block::bytes);
  if (oldest == idle_.end()) return {};
  const bool free = std::ranges::all_of(oldest->last_uses, has_ended);
  if (!free && std::ranges::count(idle_, bytes, &Block::bytes) < enough) return {};
  Block block = std::move(*oldest);
  idle_.erase(oldest);
  idle_bytes_ -= bytes;
  return block;
}

void BufferPool::give_back(Block block) noexcept {
  try {
    // Where that cannot be waited for, the driver keeps a released buffer as long as it is in use.
    if (block.buffer->is_lent.exchange(false) && !context_.finish_all()) return;
    {
      const std::scoped_lock lock{mutex_};
      for (const auto& watched : streams_) {
        if (const auto stream = watched.lock(); stream && !stream->is_idle())
          block.last_uses.push_back(stream->mark());
      }
      idle_bytes_ += block.bytes;
      idle_.push_back(std::move(block));
    }
    shrink_to(device_.memory_bytes / 8);
  } catch (const std::exception&) {
    // The device is lost or the program is exiting. Either way the buffer is of no more use.
  }
}

void BufferPool::shrink_to(std::int64_t idle_bytes) {
  for (;;) {
    std::unique_lock lock{mutex_};
    if (idle_bytes_ <= idle_bytes) return;
    const Block oldest = std::move(idle_.front());
    idle_.pop_front();
    idle_bytes_ -= oldest.bytes;
    lock.unlock();
    end_well(oldest.last_uses);
  }
}

}  // namespace heddle::gpu
