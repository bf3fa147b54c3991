#include "placement/profile.hpp"

#include <algorithm>
#include <cmath>

namespace heddle::placement {

Curve Curve::line(double overhead_seconds, double amount_per_second) {
  return {{{0, overhead_seconds}, {amount_per_second, 1 + overhead_seconds}}};
}

double Curve::seconds(double amount) const noexcept {
  const auto above = std::ranges::find_if(knots, [=](const Knot& k) { return k.amount >= amount; });
  if (above == knots.begin()) return above->seconds;
  const Knot& below = above[-1];
  if (above == knots.end()) return below.seconds * amount / below.amount;
  return std::lerp(below.seconds, above->seconds,
                   (amount - below.amount) / (above->amount - below.amount));
}

double DeviceProfile::kernel_seconds(const Load& load) const noexcept {
  const double traffic = (*this)[load.traffic.task].seconds(load.traffic.amount);
  if (load.arithmetic.amount == 0) return traffic;
  const double arithmetic = (*this)[load.arithmetic.task].seconds(load.arithmetic.amount);
  // They overlap, but not wholly.
  const auto [less, more] = std::minmax(traffic, arithmetic);
  return more + 0.25 * less * less / more;
}

double DeviceProfile::transfer_seconds(const Load& load, bool page_locked) const noexcept {
  const double bytes = load.read_bytes + load.written_bytes;
  if (bytes == 0) return 0;
  if (info.shares_host_memory) return staging_seconds;
  const auto seconds = [&](Task plain, Task locked, double amount) {
    return amount > 0 ? (*this)[page_locked ? locked : plain].seconds(amount) : 0;
  };
  if (load.traffic.task != Task::filter) {
    return staging_seconds + seconds(Task::upload, Task::locked_upload, load.read_bytes) +
           seconds(Task::download, Task::locked_download, load.written_bytes);
  }
  // A round trip is measured with as much going each way, and what is left over overlaps less.
  const double left_over = std::abs(load.read_bytes - load.written_bytes);
  const double trip = seconds(Task::round_trip, Task::locked_round_trip, bytes + left_over / 2);
  // One band's kernel runs while others are on their way.
  const double bands = std::clamp(bytes / (2 << 20), 1.0, 12.0);
  return trip - std::min(trip, kernel_seconds(load)) * (1 - 1 / bands);
}

DeviceProfile estimate(const DeviceInfo& info) {
  struct Rates {
    double overhead_seconds, bytes, multiply_adds, f64_share, sorted_bytes;
  };
  const double cores = std::max(info.units, 1);
  const Rates cpu{1e-6, 20e9 * std::sqrt(cores), 35e9 * cores, 0.5, 0.5e9 * cores};
  const Rates emulated{1e-4, cpu.bytes / 10, cpu.multiply_adds / 30, 0.5, cpu.sorted_bytes / 30};
  const Rates integrated{1e-4, 20e9, 100e9, 0.05, 0.5e9};
  const Rates card{15e-6, 200e9, 2e12, 0.03, 8e9};
  const bool is_cpu = info.id == "cpu";
  const Rates& rates =
      is_cpu ? cpu
             : (info.kind == "cpu" ? emulated : (info.shares_host_memory ? integrated : card));

  DeviceProfile profile{info, is_cpu ? 0 : 0.5, is_cpu ? 0 : 0.5, is_cpu ? 0 : 50e-6, {}, {}};
  const auto set = [&](std::initializer_list<Task> tasks, double rate, double launches = 1) {
    for (const Task task : tasks)
      profile[task] = Curve::line(launches * rates.overhead_seconds, rate);
  };
  set({Task::filter, Task::gemv, Task::map, Task::reduce}, rates.bytes);
  set({Task::scan}, rates.bytes / 2);
  set({Task::wide_filter, Task::gemm_f32}, rates.multiply_adds);
  set({Task::gemm_f64}, rates.multiply_adds * rates.f64_share);
  set({Task::sort_keys, Task::sort_pairs}, rates.sorted_bytes, 3);
  set({Task::search}, rates.sorted_bytes);
  set({Task::upload, Task::download, Task::round_trip}, 8e9, 2);
  set({Task::locked_upload, Task::locked_download, Task::locked_round_trip}, 12e9, 2);
  return profile;
}

}  // namespace heddle::placement
