#include "gpu/cost.hpp"

#include <cmath>

#include "core/arithmetic.hpp"

namespace heddle::gpu {
double P[24] = {1.5, 900, 500, 0.8, 3, 1, 12, 2500, 20, 14, 10, 12, 10, 60, 1, 10, 12, 0.3, 40, 2}; //TEMP
namespace {

// Fitted to bench/tune_gpu on an H100.
#define cycles_per_instruction P[0]
#define cycles_per_wait P[1]
#define cycles_per_group P[2]
#define tail_share P[3]
#define overlap P[4]
#define bytes_per_cycle P[6]
#define cycles_per_launch P[7]

constexpr int warp = 32;
constexpr int registers_per_unit = 1 << 16;

/// Between the largest and the sum: limits overlap, but never perfectly.
double combined(std::initializer_list<double> limits) {
  double total = 0;
  for (const double limit : limits) total += std::pow(limit, overlap);
  return std::pow(total, 1 / overlap);
}

}  // namespace

void TileWork::add(std::int64_t items, double instructions, double local_quads) {
  // A unit issues four instructions a cycle, and serves one warp's quads in four cycles.
  const auto warps = static_cast<double>(ceil_div(items, warp));
  issue_ += warps * (instructions + local_quads) / 4;
  local_ += warps * local_quads * 4 * P[5];
  serial_ += static_cast<double>(ceil_div(items, threads_)) * (instructions + P[19] * local_quads) * cycles_per_instruction;
}

double TileWork::effort() const { return combined({issue_, local_, serial_ * P[17]}); }

int TileWork::resident_groups(const Target& target, std::int64_t local_bytes) const {
  constexpr std::int64_t reserved_bytes = 1024;
  const auto by_registers = registers_per_unit / (round_up(registers_, 8) * round_up(threads_, warp));
  return static_cast<int>(std::clamp<std::int64_t>(target.unit_local_bytes / (local_bytes + reserved_bytes), 1, std::min<std::int64_t>(by_registers, 16)));
}

double TileWork::cycles(const Group& group, const Target& target, std::int64_t local_bytes) const {
  const double share = group.wide ? 1.0 / group.channels : 1.0;
  const double groups = std::max(1.0, (target.pixels > 0 ? target.pixels : typical_pixels(target.size)) / (pixels_ * share * target.units));
  const auto pixel_bytes = group.channels * size_of(group.input.dtype) + group.output_channels() * size_of(group.output.dtype);
  const double memory = share * static_cast<double>(pixels_ * pixel_bytes) / bytes_per_cycle;
  const double latency = serial_ + waits_ * cycles_per_wait + cycles_per_group;
  const double waves = std::max(1.0, groups / resident_groups(target, local_bytes));
  return combined({groups * issue_, groups * local_, groups * memory, waves * latency}) + tail_share * latency + cycles_per_launch;
}

}  // namespace heddle::gpu
