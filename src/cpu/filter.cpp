#include "cpu/filter.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "cpu/machine.hpp"
#include "cpu/per_thread.hpp"
#include "cpu/tile.hpp"

namespace heddle::cpu {
namespace {

Flow choose_flow(const ConstView& input, const View& output, double work, std::int64_t threads) {
  const std::int64_t bytes = input.bytes() + output.bytes();
  if (!input.is_dense(1) || !output.is_dense(1) || bytes <= own_cache_bytes() * threads)
    return Flow::on_demand;
  // Streaming costs a copy, which pays where memory is the limit. It is so sooner for many cores.
  const bool memory_bound =
      work < static_cast<double>(bytes) * (2.2 + 0.4 * static_cast<double>(threads));
  return bytes > shared_cache_bytes() && memory_bound && output.dtype() == DType::f32
             ? Flow::streamed
             : Flow::fetched_ahead;
}

/// Enough strips for their rings to stay in the cache, as long as that repeats little work.
std::int64_t strip_count(const Steps& plan, const ConstView& input, int block_rows,
                         std::int64_t threads) {
  // More was slower even with a larger cache.
  constexpr std::int64_t max_ring_bytes = 256 << 10;
  if (needs_whole_rows(plan)) return 1;
  const Shape& shape = input.shape();
  std::int64_t column_bytes = size_of(DType::f32) * block_rows * plan.input_channels;
  for (const Stencil& stencil : plan.stencils) {
    const std::int64_t rings = stencil.bundle > 1 && !slides(plan, stencil, input.dtype()) ? 2 : 1;
    column_bytes +=
        size_of(DType::f32) * rings * (stencil.height + block_rows - 1) * stencil.channels;
  }
  const std::int64_t for_cache =
      ceil_div(shape[1] * column_bytes, std::min(own_cache_bytes() / 2, max_ring_bytes));
  // Where bands would be mostly halo, the threads share the columns instead.
  const bool thin_bands = shape[0] < 8 * threads * total_halo(plan.stencils).y;
  // The first stencil's halo is only loaded again; those of the others are computed again.
  const std::int64_t recomputed =
      plan.stencils.empty() ? 0 : total_halo(plan.stencils.subspan(1)).x;
  const std::int64_t most = ceil_div(shape[1], std::max(8 * recomputed, 2 * max_block_samples));
  return std::min(most, thin_bands ? round_up(for_cache, threads) : for_cache);
}

/// Each band repeats the work on its halo, so spare tiles are cut only where that costs little.
std::int64_t band_count(std::int64_t height, std::int64_t halo, std::int64_t strips,
                        std::int64_t threads) {
  if (threads == 1) return 1;
  const std::int64_t fewest = strips >= 6 * threads ? 1 : threads / std::gcd(threads, strips);
  // Among many threads one is nearly always late, so spare tiles are worth more there.
  const std::int64_t least_rows = (threads > 4 ? 8 : 32) * (halo + 1);
  const std::int64_t cheap = std::min(height / least_rows, 8 * threads / strips);
  return std::min(std::max(fewest, cheap / fewest * fewest), height);
}

/// The bookkeeping for a batch should be small beside its work, and its rows should stay in L1.
std::int64_t batch_rows_for(const Steps& plan, std::int64_t row_samples, int block_rows) {
  // The rows of a taller batch share more of their bundles.
  const bool bundled = std::ranges::any_of(plan.stencils, [](auto& s) { return s.bundle > 1; });
  const std::int64_t batch_samples = bundled ? 6144 : 2048;
  return std::max<std::int64_t>(std::min(batch_samples / row_samples, max_batch_rows) / block_rows,
                                1) *
         block_rows;
}

void run_fused(const Steps& steps, double work, const ConstView& input, const View& output,
               Rows rows) {
  const RowKernels& kernels = row_kernels();
  const Shape& shape = input.shape();
  const std::int64_t height = rows.count;
  const std::int64_t width = shape[1];
  const std::int64_t threads = threads_for(work);
  const std::int64_t strip_columns =
      round_up(ceil_div(width, strip_count(steps, input, kernels.block_rows, threads)),
               kernels.block_samples);
  const std::int64_t strips = ceil_div(width, strip_columns);
  const std::int64_t bands = band_count(height, total_halo(steps.stencils).y, strips, threads);
  const std::int64_t band_rows = round_up(ceil_div(height, bands), kernels.block_rows);
  const Flow flow = choose_flow(input, output, work, threads);
  const std::int64_t batch_rows =
      batch_rows_for(steps, std::min(strip_columns, width) * shape[2], kernels.block_rows);

  const FilterJob job{steps, kernels, input, output, flow, batch_rows};
  const auto run = [&](std::int64_t tile) {
    const os::IeeeScope ieee;
    const std::int64_t x = tile % strips * strip_columns;
    const std::int64_t y = tile / strips * band_rows;
    run_tile(job, {x, std::min(x + strip_columns, width)},
             {rows.first + y, std::min(band_rows, height - y)});
  };
  const std::int64_t tiles = strips * ceil_div(height, band_rows);
  parallel_for(tiles, run, threads);
}

/// In a small image with wide windows, the threads would spend their time on each other's halos.
bool halos_dominate(const FilterPlan& plan, const Shape& shape, double work) {
  constexpr std::int64_t max_intermediate_bytes = 8 << 20;
  const auto count = static_cast<double>(plan.stencils.size());
  if (count < 2 || shape.size() * size_of(DType::f32) > max_intermediate_bytes) return false;
  const std::int64_t threads = threads_for(work / count);
  const std::int64_t repeated_rows =
      total_halo(std::span{plan.stencils}.subspan(1)).y * (threads - 1);
  // Handing a sample to another core costs about four operations for each core there is.
  const double handing_over = (count - 1) * static_cast<double>(4 * threads * shape.size());
  return work * static_cast<double>(repeated_rows) / static_cast<double>(shape[0]) > handing_over;
}

void run_one_by_one(const FilterPlan& plan, const ConstView& input, const View& output) {
  const Shape& shape = input.shape();
  auto& buffers = per_thread<std::array<std::vector<float>, 2>>();
  ConstView source = input;
  for (std::size_t i = 0; i < plan.stencils.size(); ++i) {
    const Stencil& stencil = plan.stencils[i];
    const Shape made{shape[0], shape[1], channels_after(stencil.after, stencil.channels)};
    View target = output;
    if (i + 1 < plan.stencils.size()) {
      std::vector<float>& buffer = buffers[i % 2];
      if (std::ssize(buffer) < made.size()) buffer.resize(made.size());
      target = view(buffer.data(), made);
    }
    const Steps steps{std::span{plan.before}.first(i == 0 ? plan.before.size() : 0),
                      {&stencil, 1},
                      source.shape()[2],
                      made[2]};
    run_fused(steps, static_cast<double>(shape[0] * shape[1]) * stencil.work_per_pixel(), source,
              target, {0, shape[0]});
    source = target;
  }
}

}  // namespace

void filter(const FilterOp& op) {
  const Shape& shape = op.input.shape();
  const FilterPlan& plan = op.plan();
  const double work = static_cast<double>(op.rows().count * shape[1]) * plan.work_per_pixel;
  if (!op.band && halos_dominate(plan, shape, work))
    return run_one_by_one(plan, op.input, op.output);
  run_fused({plan.before, plan.stencils, plan.input_channels, plan.output_channels}, work, op.input,
            op.output, op.rows());
}

}  // namespace heddle::cpu
