#include "cpu/box.hpp"

namespace heddle::cpu {
namespace {

void add_terms(Sweeper& sweeper, Terms bundles, Terms singles, float weight, std::int64_t rows,
               const Target& target) {
  sweeper.for_each_block(rows, target, 0, [&](std::int64_t /*y*/, std::byte* const* out) {
    sweeper.kernels.to[target.dtype].bundled(bundles, singles, weight, out,
                                             {target.count, sweeper.traffic});
    bundles.rows += sweeper.kernels.block_rows;
    singles.rows += sweeper.kernels.block_rows;
  });
}

}  // namespace

void bundle_along_rows(Sweeper& sweeper, Level& level, std::int64_t rows, const Target& target) {
  const Stencil& box = *level.stencil;
  const Lines& lines = sweeper.layout.work;
  const int count = box.width / box.bundle;
  const int step = box.bundle * box.channels;
  const std::int64_t bundled_samples = std::int64_t{count} * step;
  sweeper.sweep({box.weights.data(), box.bundle, 1, box.channels}, level.window_rows.data(), rows,
                sweeper.scratch_target(
                    lines, level.output.count() * box.channels + bundled_samples - step, rows));
  for (std::int64_t i = 0; i < round_up(rows, sweeper.kernels.block_rows); ++i) {
    level.bundle_rows[i] = lines(i);
    level.window_rows[i] += bundled_samples;
  }
  add_terms(sweeper, {level.bundle_rows.data(), count, 0, step},
            {level.window_rows.data(), box.width % box.bundle, 0, box.channels}, box.weights[0],
            rows, target);
}

void bundle_down_columns(Sweeper& sweeper, Level& level, Rows batch, const Target& target) {
  const Stencil& box = *level.stencil;
  const int singles = box.height % box.bundle;
  const Rows wanted{batch.first, batch.count + box.height - singles - box.bundle};
  const float** const pointers = level.bundle_rows.data();
  sweeper.for_each_batch(level.bundles.advance_to(wanted), [&](Rows part) {
    const auto line = [&](std::int64_t i) { return level.bundles.row(part.first + i); };
    std::copy_n(&level.window_rows[part.first - batch.first], part.count + box.bundle - 1,
                pointers);
    sweeper.sweep({box.weights.data(), 1, box.bundle, 1}, pointers, part.count,
                  sweeper.scratch_target(line, target.count, part.count));
  });
  level.bundles.rows(wanted.first, wanted.count, 0, pointers);
  Sweeper::repeat_last(pointers, wanted.count);
  Sweeper::repeat_last(level.window_rows.data(), batch.count + box.height - 1);
  add_terms(sweeper, {pointers, box.height / box.bundle, box.bundle, 0},
            {&level.window_rows[box.height - singles], singles, 1, 0}, box.weights[0], batch.count,
            target);
}

void slide_down_columns(Sweeper& sweeper, Level& level, Rows batch, const Target& target) {
  const Stencil& box = *level.stencil;
  const float** const rows = level.window_rows.data();
  if (level.running_row != batch.first) {
    std::copy_n(rows, box.height - 1, level.bundle_rows.begin());
    const auto line = [&](std::int64_t /*row*/) { return level.running[0]; };
    sweeper.sweep({box.weights.data(), 1, box.height - 1, 1}, level.bundle_rows.data(), 1,
                  sweeper.scratch_target(line, target.count, 1));
  }
  Sweeper::repeat_last(rows, batch.count + box.height - 1);
  sweeper.for_each_block(batch.count, target, 0, [&](std::int64_t y, std::byte* const* out) {
    sweeper.kernels.to[target.dtype].sliding(rows + y, {box.weights.data(), 1, box.height, 1},
                                             level.running[0], level.running[1], out,
                                             {target.count, sweeper.traffic});
    std::swap(level.running[0], level.running[1]);
  });
  // The unwanted rows of a last block spoil the sum.
  level.running_row =
      batch.count % sweeper.kernels.block_rows == 0 ? batch.first + batch.count : -1;
}

}  // namespace heddle::cpu
