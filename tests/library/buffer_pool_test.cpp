// The pool of device memory, on a pretended driver whose work fails.
#include "gpu/buffer_pool.hpp"

#include <gtest/gtest.h>

namespace heddle::test {
namespace {

using driver::Buffer;

struct FailedMarker final : driver::Marker {
  void wait() override { throw DeviceError("it broke"); }
  bool reached() override { throw DeviceError("it broke"); }
};

struct FailedStream final : driver::Stream {
  void upload(const std::byte*, const Buffer&, std::int64_t, std::int64_t) override {}
  void download(const Buffer&, std::int64_t, std::byte*, std::int64_t) override {}
  void copy(const Buffer&, std::int64_t, const Buffer&, std::int64_t, std::int64_t) override {}
  void launch(const driver::Launch&) override {}
  void launch(const driver::Graph&) override {}
  std::shared_ptr<driver::Marker> mark() override { return std::make_shared<FailedMarker>(); }
  void wait_for(driver::Marker&) override {}
  void finish() override {}
  std::unique_ptr<driver::Interval> time(const std::function<void()>&) override { return {}; }
};

struct CountingContext final : driver::Context {
  [[nodiscard]] const driver::Traits& traits() const noexcept override { return limits; }
  std::unique_ptr<Buffer> allocate(std::int64_t) override {
    ++allocations;
    return std::make_unique<Buffer>();
  }
  std::unique_ptr<driver::PageLocked> allocate_page_locked(std::int64_t) override { return {}; }
  std::unique_ptr<driver::Stream> make_stream() override { return {}; }
  std::string compile(const std::string&) override { return {}; }
  std::unique_ptr<driver::Kernel> load(const std::string&) override { return {}; }

  driver::Traits limits{driver::Dialect::opencl, 0, 0, 1 << 20, ""};
  int allocations = 0;
};

TEST(BufferPool, ReplacesABufferWhoseLastUseFailed) {
  CountingContext context;
  gpu::BufferPool pool{context, 1 << 20};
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
