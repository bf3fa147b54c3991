// A driver that accepts every command and does nothing, for tests to override parts of.
#pragma once

#include "core/driver.hpp"

namespace heddle::test {

struct IdleMarker : driver::Marker {
  void wait() override {}
  bool reached() override { return true; }
};

struct IdleKernel : driver::Kernel {
  explicit IdleKernel(int most = 1024) : threads(most) {}
  [[nodiscard]] int max_threads() const noexcept override { return threads; }
  int threads;
};

struct IdleStream : driver::Stream {
  using Buffer = driver::Buffer;

  void upload(const std::byte*, const Buffer&, std::int64_t, std::int64_t) override {}
  void download(const Buffer&, std::int64_t, std::byte*, std::int64_t) override {}
  void copy(const Buffer&, std::int64_t, const Buffer&, std::int64_t, std::int64_t) override {}
  void launch(const driver::Launch&) override {}
  void launch(const driver::UserLaunch&) override {}
  void launch(const driver::Graph&) override {}
  void gemm(const BlasGemm&, const std::array<driver::Place, 3>&) override {}
  std::shared_ptr<driver::Marker> mark() override { return std::make_shared<IdleMarker>(); }
  void wait_for(driver::Marker&) override {}
  void finish() override {}
  std::unique_ptr<driver::Interval> time(const std::function<void()>&) override { return {}; }
  void* share() override { return nullptr; }
};

struct IdleContext : driver::Context {
  [[nodiscard]] const driver::Traits& traits() const noexcept override { return limits; }
  std::unique_ptr<driver::Buffer> allocate(std::int64_t) override {
    return std::make_unique<driver::Buffer>();
  }
  std::unique_ptr<driver::PageLocked> allocate_page_locked(std::int64_t) override { return {}; }
  std::unique_ptr<driver::Stream> make_stream() override { return std::make_unique<IdleStream>(); }
  const std::string& blas_problem() override { return no_blas; }
  std::string compile(const std::string&) override { return {}; }
  std::unique_ptr<driver::Kernel> load(const std::string&) override {
    return std::make_unique<IdleKernel>();
  }
  driver::UserBinary compile(const std::string&, const std::string&, bool) override { return {}; }
  std::unique_ptr<driver::Kernel> load(const driver::UserBinary&) override { return {}; }
  [[nodiscard]] driver::Home home() const noexcept override { return {}; }
  std::unique_ptr<driver::Stream> adopt_stream(void*) override { return {}; }
  std::unique_ptr<driver::Buffer> adopt_memory(detail::Address&, std::int64_t) override {
    return {};
  }

  driver::Traits limits{driver::Dialect::opencl, 0, 0, 1 << 20, "idle"};
  std::string no_blas = "there is none";
};

}  // namespace heddle::test
