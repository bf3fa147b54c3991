// Timing the probes on one device, at growing sizes, until a call takes long enough.
#pragma once

#include <functional>

#include "heddle/queue.hpp"
#include "placement/probes.hpp"
#include "placement/profile.hpp"

namespace heddle {

class TestBed {
 public:
  /// Copies its operands from the CPU's, or makes them if `host` is null.
  TestBed(const Device& device, const TestBed* host);

  /// Gets the kernels for one size after another, and counts those in `sizes`. Several threads may
  /// call this.
  void warm_up(const placement::Probe& probe, std::size_t& sizes, double compile_seconds,
               const std::function<bool(double)>& has_time_for) const;

  using InTime = std::function<bool()>;
  void measure(const placement::Probe& probe, std::size_t sizes, const InTime& in_time,
               placement::DeviceProfile& profile) const;
  void measure_transfers(bool has_filter, const InTime& in_time,
                         placement::DeviceProfile& profile) const;
  /// Comes last, because it is what the other curves leave unexplained.
  void measure_staging(placement::DeviceProfile& profile) const;

 private:
  using Pools = std::array<View, 4>;

  [[nodiscard]] std::vector<std::int64_t> sizes_of(const placement::Probe& probe) const;

  Device device_;
  const TestBed* host_;
  /// Less than placement::pool_bytes by a power of 4 on a small device.
  std::int64_t pool_bytes_ = placement::pool_bytes;
  Pools pools_;
};

}  // namespace heddle
