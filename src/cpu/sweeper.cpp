#include "cpu/sweeper.hpp"

#include <algorithm>
#include <vector>

#include "cpu/per_thread.hpp"

namespace heddle::cpu {
namespace {

struct Taps {
  std::vector<const float*> sources;
  std::vector<float> weights;
};

/// Serves any window, but loads a sample anew for each of its taps.
void sum_tap_by_tap(const StoreKernels& to, const Sweep& sweep, const float* const* rows,
                    std::byte* out, Run run) {
  auto& [sources, weights] = per_thread<Taps>();
  sources.clear();
  weights.clear();
  const Window& window = sweep.window;
  const float* weight = window.weights;
  for (std::int64_t y = 0; y < window.height; ++y) {
    for (std::int64_t x = 0; x < window.width; ++x, ++weight) {
      if (sweep.skips_zeros && *weight == 0) continue;
      sources.push_back(rows[y] + x * window.step);
      weights.push_back(*weight);
    }
  }
  to.weighted_sum(sources.data(), weights.data(), static_cast<int>(weights.size()), out, run);
}

}  // namespace

void Sweeper::run(const Sweep& sweep, std::span<const float*> rows, std::int64_t row_count,
                  const Target& target, std::int64_t first, std::int64_t count) const {
  const StoreKernels& to = kernels_.to[target.dtype];
  const Window& window = sweep.window;
  const std::int64_t offset = first * size_of(target.dtype);
  WindowKernel kernel = to.gradient;
  if (!sweep.gradient)
    kernel = sweep.skips_zeros ? nullptr : to.window(window.width, window.height);
  if (!kernel) {
    for (std::int64_t y = 0; y < row_count; ++y)
      sum_tap_by_tap(to, sweep, &rows[y], target.rows[y] + offset, {count, traffic_});
    return;
  }
  const int block_rows = kernels_.block_rows;
  for (std::int64_t y = 0; y < row_count; y += block_rows) {
    std::array<std::byte*, 4> out;
    for (int i = 0; i < block_rows; ++i) {
      const bool wanted = y + i < row_count;
      out[i] = wanted ? target.rows[y + i] + offset : spare_;
      if (!wanted) rows[y + i + window.height - 1] = rows[y];
    }
    kernel(&rows[y], window, out.data(), {count, traffic_});
  }
}

}  // namespace heddle::cpu
