#include "gpu/cost.hpp"

#include <cmath>

#include "core/arithmetic.hpp"

namespace heddle::gpu {
namespace {

// These, and the instruction counts that callers give, are a least-squares fit to the logarithms of
// bench/tune_gpu's times on an H100. The fit is within about 10%.
constexpr double cycles_per_instruction = 1.4;
constexpr double cycles_per_new_instruction = 1.8;
constexpr double cycles_per_wait = 275;
constexpr double cycles_per_group = 520;
constexpr double cycles_per_launch = 1200;
constexpr double bytes_per_cycle = 11.5;
constexpr double instructions_to_start = 50;

constexpr int warp = 32;

/// Between the largest and the sum: limits overlap, but never perfectly.
double combined(std::initializer_list<double> limits) {
  constexpr double overlap = 2.7;
  double total = 0;
  for (const double limit : limits) total += std::pow(limit, overlap);
  return std::pow(total, 1 / overlap);
}

}  // namespace

void TileWork::add(std::int64_t items, double instructions, double local_quads) {
  // A unit issues four instructions a cycle, and serves one warp's quads in four cycles.
  const auto warps = static_cast<double>(ceil_div(items, warp));
  issue_ += warps * (instructions + local_quads) / 4;
  local_ += warps * local_quads * 4;
  serial_ += static_cast<double>(ceil_div(items, threads_)) * (instructions + 1.4 * local_quads) *
             cycles_per_instruction;
}

void TileWork::add_loading(std::int64_t starts, std::int64_t pixels, std::int64_t waits) {
  add(starts * threads_, instructions_to_start, 0);
  loaded_pixels_ += static_cast<double>(pixels);
  serial_ += static_cast<double>(waits) * cycles_per_wait;
}

double TileWork::effort() const { return combined({issue_, local_, 0.3 * serial_}); }

int TileWork::resident_groups(const Target& target, std::int64_t local_bytes) const {
  constexpr std::int64_t reserved_bytes = 1024;
  constexpr std::int64_t unit_registers = 1 << 16;
  const std::int64_t by_registers =
      unit_registers / (round_up(registers_, 8) * round_up(threads_, warp));
  return static_cast<int>(
      std::clamp<std::int64_t>(target.unit_local_bytes / (local_bytes + reserved_bytes), 1,
                               std::min<std::int64_t>(by_registers, 16)));
}

double TileWork::cycles(const Group& group, const Target& target, std::int64_t local_bytes) const {
  const double pixels = static_cast<double>(width_) * height_;
  const double share = group.wide ? 1.0 / group.channels : 1.0;
  const double groups = std::ceil(typical_pixels(target.size) / (pixels * share * target.units));
  const double resident = std::min<double>(resident_groups(target, local_bytes), groups);

  // Narrow rows waste parts of cache lines, and halos are read again from the cache.
  const double waste = 2.5 / width_ + 0.09 * (loaded_pixels_ / pixels - 1);
  const std::int64_t pixel_bytes = group.channels * size_of(group.input.dtype) +
                                   group.output_channels() * size_of(group.output.dtype);
  const double memory =
      share * pixels * static_cast<double>(pixel_bytes) * (1 + waste) / bytes_per_cycle;
  const double latency = serial_ + cycles_per_group;
  // The phases of few groups overlap less well, and local memory is taken from the cache.
  const double friction =
      1 + 0.14 / resident + static_cast<double>(local_bytes) / (4700.0 * threads_);
  return combined({issue_, local_, memory, latency / resident}) * groups * friction +
         0.1 * latency + code_ * cycles_per_new_instruction + cycles_per_launch;
}

}  // namespace heddle::gpu
