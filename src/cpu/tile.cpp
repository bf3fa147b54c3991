// Rows are pulled: the last stencil asks its ring for the rows under its window, the ring asks the
// stencil before it for those it lacks, and so on back to the image. Each row is made once.
#include "cpu/tile.hpp"

#include <algorithm>
#include <array>

#include "core/strided.hpp"
#include "cpu/box.hpp"
#include "cpu/per_thread.hpp"

namespace heddle::cpu {
namespace {

class TileRun : Sweeper {
 public:
  TileRun(const FilterJob& job, TileLayout& arranged)
      : Sweeper(job, arranged),
        job_(job),
        levels_(arranged.levels),
        height_(job.input.shape()[0]),
        halo_rows_(total_halo(job.plan.stencils).y) {}

  void write(Columns columns, Rows rows) {
    const View& output = job_.output;
    const Strides& strides = output.strides();
    const std::int64_t samples = columns.count() * job_.plan.output_channels;
    const bool streamed = job_.flow == Flow::streamed;
    const bool direct = !streamed && output.is_dense(1) && samples >= kernels.block_samples;
    const auto output_row = [&](std::int64_t y) {
      return job_.first_output + y * strides[0] + columns.begin * strides[1];
    };
    // One batch is still being written from its staging lines while the next fills the others.
    std::array targets{scratch_target(layout.staged[0], samples, batch_rows),
                       scratch_target(layout.staged[1], samples, batch_rows)};
    Target* target = targets.data();
    plan_traffic(columns, {rows.first, batch_rows}, rows);
    for_each_batch(rows, [&](Rows batch) {
      target->dtype = output.dtype();
      if (direct) target->count = samples;
      for (int i = 0; direct && i < batch.count; ++i) target->rows[i] = output_row(batch.first + i);
      produce(job_.plan.stencils.size(), batch, *target);
      plan_traffic(columns, {batch.first + batch.count, batch_rows}, rows);
      if (streamed) {
        for (int i = 0; i < batch.count; ++i)
          traffic.write(target->rows[i], output_row(batch.first + i), columns.count() * strides[1]);
        target = &targets[target == targets.data() ? 1 : 0];
      } else if (!direct) {
        const Shape shape{batch.count, columns.count(), job_.plan.output_channels};
        Strides staged = dense_strides(shape, size_of(output.dtype()));
        staged[0] = layout.staged[0].pitch * std::int64_t{sizeof(float)};
        copy_strided(shape, size_of(output.dtype()), target->rows[0], staged,
                     output_row(batch.first), strides);
      }
    });
    if (streamed) traffic.finish();
  }

 private:
  /// While `batch` is made, what the batch after it needs is to be fetched.
  void plan_traffic(Columns columns, Rows batch, Rows tile) {
    if (job_.flow == Flow::on_demand) return;
    const std::int64_t first = batch.first + batch.count;
    const std::int64_t end = std::min(first + batch.count, tile.first + tile.count);
    const Strides& in = job_.input.strides();
    const Strides& out = job_.output.strides();
    const std::int64_t left = std::max<std::int64_t>(layout.source.begin, 0);
    const std::int64_t in_bytes =
        (std::min(layout.source.end, job_.input.shape()[1]) - left) * in[1];
    const std::int64_t out_bytes = columns.count() * out[1];
    const bool streamed = job_.flow == Flow::streamed;
    traffic.next_round(batch.count *
                       (streamed ? std::max(in_bytes, out_bytes) : in_bytes + out_bytes));
    for (std::int64_t y = first + halo_rows_; y < std::min(end + halo_rows_, height_); ++y) {
      traffic.fetch(job_.first_input + y * in[0] + left * in[1], in_bytes);
    }
    for (std::int64_t y = first; !streamed && y < end; ++y)
      traffic.fetch(job_.first_output + y * out[0] + columns.begin * out[1], out_bytes);
  }

  /// Makes rows of what the first `depth` stencils and their point steps give.
  void produce(std::size_t depth, Rows batch, const Target& target) {
    if (depth == 0) return load_rows(job_, layout, batch, target);
    Level& level = levels_[depth - 1];
    const Stencil& stencil = *level.stencil;
    const Rows missing =
        level.ring.advance_to(rows_read(batch, stencil.halo().y, stencil.border, height_));
    for_each_run(missing, height_, [&](Rows run, std::int64_t /*skipped*/) {
      for_each_batch(run, [&](Rows part) { take_in(depth - 1, part); });
    });
    if (stencil.after.empty()) return apply(level, batch, target);
    apply(level, batch,
          scratch_target(layout.work, level.output.count() * stencil.channels, batch.count));
    for (int i = 0; i < batch.count; ++i)
      finish_row(kernels, stencil.after, layout.work(i), level.output.count(), target, i);
  }

  /// Puts rows into a level's ring.
  void take_in(std::size_t index, Rows batch) {
    Level& level = levels_[index];
    const Stencil& stencil = *level.stencil;
    const bool separable = stencil.kind == Stencil::Kind::separable;
    const auto held = [&](std::int64_t i) { return level.ring.row(batch.first + i); };
    const auto line = [&](std::int64_t i) { return separable ? level.incoming(i) : held(i); };
    const Target lines = scratch_target(line, level.input.count() * stencil.channels, batch.count);
    produce(index, batch, lines);
    for (int i = 0; i < batch.count; ++i) level.pad(reinterpret_cast<float*>(lines.rows[i]));
    if (!separable) return;
    const Target sums = scratch_target(held, level.output.count() * stencil.channels, batch.count);
    const auto point_rows = [&](std::int64_t offset, bool in_place) {
      for (int i = 0; i < batch.count; ++i) {
        level.window_rows[i] =
            in_place ? in_image(batch.first + i, offset) : level.incoming(i) + offset;
      }
    };
    if (stencil.bundle > 1) {
      point_rows(level.window_offset, false);
      return bundle_along_rows(*this, level, batch.count, sums);
    }
    sweep_inputs(level, {stencil.weights.data(), stencil.width, 1, stencil.channels}, batch, sums,
                 point_rows);
  }

  void apply(Level& level, Rows batch, const Target& target) {
    const Stencil& stencil = *level.stencil;
    const auto point_rows = [&](std::int64_t offset, bool in_place) {
      const std::int64_t top = batch.first - stencil.anchor_y;
      const std::int64_t count = batch.count + stencil.height - 1;
      if (!in_place && top >= 0 && top + count <= height_)
        return level.ring.rows(top, count, offset, level.window_rows.data());
      for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t y = border_position(top + i, height_, stencil.border);
        level.window_rows[i] =
            y < 0 ? layout.zeros : (in_place ? in_image(y, offset) : level.ring.row(y) + offset);
      }
    };
    if (stencil.kind == Stencil::Kind::separable) {
      point_rows(0, false);
      if (level.running[0]) return slide_down_columns(*this, level, batch, target);
      if (stencil.bundle > 1) return bundle_down_columns(*this, level, batch, target);
      return sweep({stencil.weights.data() + stencil.width, 1, stencil.height, 1},
                   level.window_rows.data(), batch.count, target);
    }
    const float* weights =
        stencil.kind == Stencil::Kind::gradient ? nullptr : stencil.weights.data();
    sweep_inputs(level,
                 {weights, stencil.width, stencil.height, stencil.channels, stencil.skips_zeros},
                 batch, target, point_rows);
  }

  /// Sweeps over a level's input. `point_rows(offset, in_place)` sets the level's window rows, to
  /// that offset in its own lines or in the image's rows.
  template <class PointRows>
  void sweep_inputs(Level& level, const Window& window, Rows batch, const Target& target,
                    const PointRows& point_rows) {
    const std::int64_t channels = level.stencil->channels;
    const auto part = [&](std::int64_t first, std::int64_t end, bool in_place) {
      point_rows(level.window_offset + first + (in_place ? level.input.begin * channels : 0),
                 in_place);
      const bool converting = in_place && job_.input.dtype() != DType::f32;
      sweep(converting ? kernels.from[job_.input.dtype()].row_window
                       : kernels.to[target.dtype].window(window),
            window, level.window_rows.data(), batch.count, target, first, end - first);
    };
    if (!level.in_place) return part(0, target.count, false);
    const std::int64_t first = (level.in_place->begin - level.output.begin) * channels;
    const std::int64_t end = (level.in_place->end - level.output.begin) * channels;
    if (first > 0) part(0, first, false);
    part(first, end, true);
    if (level.in_place->end < level.output.end) part(end, level.output.count() * channels, false);
  }

  [[nodiscard]] const float* in_image(std::int64_t y, std::int64_t sample) const {
    const Strides& strides = job_.input.strides();
    return reinterpret_cast<const float*>(job_.first_input + y * strides[0] + sample * strides[2]);
  }

  const FilterJob& job_;
  std::vector<Level>& levels_;
  std::int64_t height_;
  std::int64_t halo_rows_;
};

}  // namespace

void run_tile(const FilterJob& job, Columns columns, Rows rows) {
  auto& layout = per_thread<TileLayout>();
  layout.arrange(job, columns);
  TileRun{job, layout}.write(columns, rows);
}

}  // namespace heddle::cpu
