#include "cpu/filter.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "cpu/tile.hpp"
#include "ops/pipeline_state.hpp"

namespace heddle::cpu {
namespace {

std::int64_t cache_bytes() {
  static const std::int64_t bytes = os::cache_bytes(2);
  return bytes;
}

/// The widest strip whose rings stay in the cache.
std::int64_t strip_width(const FilterJob& job, std::int64_t halo) {
  static const std::int64_t budget = getenv("BUD") ? atoi(getenv("BUD")) << 10 : cache_bytes() / 2;
  const int block_rows = job.kernels.block_rows;
  std::int64_t floats_per_column = std::int64_t{block_rows} * job.plan.input_channels;
  for (const Stencil& stencil : job.plan.stencils) {
    floats_per_column += std::int64_t{stencil.height + block_rows - 1} * stencil.channels;
  }
  const std::int64_t fitting = budget / (floats_per_column * std::int64_t{sizeof(float)});
  return std::max({fitting, 4 * halo, 2 * block_samples});
}

}  // namespace

void filter(const Pipeline& pipeline, const ConstView& input, const View& output) {
  const Shape& shape = input.shape();
  if (shape.size() == 0) return;
  static const int LA = getenv("LA") ? atoi(getenv("LA")) : 1;
  const bool look_ahead = LA && input.is_dense(1) && output.is_dense(1) &&
                          input.bytes() + output.bytes() > cache_bytes();
  const FilterJob job{pipeline.state().plan(static_cast<int>(shape[2])), row_kernels(), input,
                      output, look_ahead};
  const std::int64_t height = shape[0];
  const std::int64_t width = shape[1];
  const Halo halo = total_halo(job.plan.stencils);
  const double work = static_cast<double>(height * width) * job.plan.work_per_pixel;
  const auto worthwhile = static_cast<std::int64_t>(work / work_for_one_thread) + 1;
  const std::int64_t threads = std::min<std::int64_t>(worthwhile, thread_count());

  const std::int64_t strips =
      needs_whole_rows(job.plan) ? 1 : ceil_div(width, strip_width(job, halo.x));
  // Each band repeats the work on its halo, so spare tiles are cut only where that costs little.
  const std::int64_t fewest = threads / std::gcd(threads, strips);
  const std::int64_t cheap = std::min(height / (32 * halo.y + 32), 8 * threads / strips);
  const std::int64_t bands =
      threads == 1 ? 1 : std::min(std::max(fewest, cheap / fewest * fewest), height);

  const std::int64_t strip_columns = round_up(ceil_div(width, strips), block_samples);
  const std::int64_t band_rows = round_up(ceil_div(height, bands), job.kernels.block_rows);
  const std::int64_t across = ceil_div(width, strip_columns);
  const auto run = [&](std::int64_t tile) {
    const os::IeeeScope ieee;
    const std::int64_t x = tile % across * strip_columns;
    const std::int64_t y = tile / across * band_rows;
    run_tile(job, {x, std::min(x + strip_columns, width)}, {y, std::min(band_rows, height - y)});
  };
  const std::int64_t tiles = across * ceil_div(height, band_rows);
  if (threads > 1) return parallel_for(tiles, run);
  for (std::int64_t tile = 0; tile < tiles; ++tile) run(tile);
}

}  // namespace heddle::cpu
