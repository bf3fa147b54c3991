// The pool of device memory, on a pretended driver whose work fails.
#include "gpu/buffer_pool.hpp"

#include <gtest/gtest.h>

#include "support/idle_driver.hpp"

namespace heddle::test {
namespace {

using driver::Buffer;

struct FailedMarker final : driver::Marker {
  void wait() override { throw DeviceError("it broke"); }
  bool reached() override { throw DeviceError("it broke"); }
};

struct FailedStream final : IdleStream {
  std::shared_ptr<driver::Marker> mark() override { return std::make_shared<FailedMarker>(); }
};

struct CountingContext final : IdleContext {
  std::unique_ptr<Buffer> allocate(std::int64_t) override {
    ++allocations;
    return std::make_unique<Buffer>();
  }

  int allocations = 0;
};

TEST(BufferPool, ReplacesABufferWhoseLastUseFailed) {
  CountingContext context;
  DeviceInfo device;
  device.memory_bytes = 8 << 20;
  gpu::BufferPool pool{context, device};
  {
    const auto stream = std::make_shared<FailedStream>();
    pool.watch(stream);
    EXPECT_TRUE(pool.lease(1000));
  }
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(pool.lease(1000));
  EXPECT_EQ(context.allocations, 2);
}

}  // namespace
}  // namespace heddle::test
