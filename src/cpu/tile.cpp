// Rows are pulled: the last stencil asks its ring for the rows under its window, the ring asks the
// stencil before it for those it lacks, and so on back to the image. Each row is made once.
#include "cpu/tile.hpp"

#include <algorithm>
#include <array>

#include "core/strided.hpp"
#include "cpu/tile_layout.hpp"

namespace heddle::cpu {
namespace {

using RowPointers = std::array<std::byte*, max_block_rows>;

/// Where a step leaves a few rows.
struct Target {
  RowPointers rows;
  DType dtype;
  /// Samples to write in each. In scratch memory this is rounded up to whole blocks.
  std::int64_t count;
};

std::byte* as_bytes(float* line) { return reinterpret_cast<std::byte*>(line); }

Target scratch_target(const Lines& lines, std::int64_t samples, DType dtype = DType::f32) {
  Target target{{}, dtype, round_up(samples, block_samples)};
  for (int i = 0; i < max_block_rows; ++i) target.rows[i] = as_bytes(lines[i]);
  return target;
}

class TileRun {
 public:
  TileRun(const FilterJob& job, TileLayout& layout)
      : job_(job),
        kernels_(job.kernels),
        layout_(layout),
        height_(job.input.shape()[0]),
        halo_rows_(total_halo(job.plan.stencils).y),
        input_(job.input.data()),
        output_(job.output.data()),
        input_packed_(job.input.is_dense(1)) {}

  void write(Columns columns, Rows rows) {
    const View& output = job_.output;
    const Strides& strides = output.strides();
    const std::int64_t samples = columns.count() * job_.plan.output_channels;
    const bool direct = output.is_dense(1) && samples >= block_samples;
    std::byte* const corner = output_ + columns.begin * strides[1];
    Target target = scratch_target(layout_.staged, samples, output.dtype());
    if (direct) target.count = samples;
    for_each_batch(rows, [&](Rows batch) {
      std::byte* const first = corner + batch.first * strides[0];
      for (int i = 0; direct && i < batch.count; ++i) target.rows[i] = first + i * strides[0];
      if (job_.look_ahead) look_past(batch, columns, rows);
      produce(job_.plan.stencils.size(), batch, target);
      if (direct) return;
      const Shape shape{batch.count, columns.count(), job_.plan.output_channels};
      Strides staged = dense_strides(shape, size_of(output.dtype()));
      staged[0] = layout_.staged.pitch * std::int64_t{sizeof(float)};
      copy_strided(shape, size_of(output.dtype()), target.rows[0], staged, first, strides);
    });
  }

 private:
  template <class Visit>
  void for_each_batch(Rows rows, const Visit& visit) const {
    for (std::int64_t done = 0; done < rows.count; done += kernels_.block_rows) {
      visit(
          Rows{rows.first + done, std::min<std::int64_t>(kernels_.block_rows, rows.count - done)});
    }
  }

  Run run(std::int64_t count) { return {count, ahead_}; }

  /// Asks for the input and output rows of the batch after this one.
  void look_past(Rows batch, Columns columns, Rows tile) {
    const Columns source{std::max<std::int64_t>(layout_.source.begin, 0),
                         std::min(layout_.source.end, job_.input.shape()[1])};
    const std::int64_t next = batch.first + batch.count;
    const std::int64_t count =
        std::min<std::int64_t>(kernels_.block_rows, tile.first + tile.count - next);
    const Strides& in = job_.input.strides();
    const Strides& out = job_.output.strides();
    ahead_.restart(count * (source.count() * in[1] + columns.count() * out[1]) /
                   Lookahead::line_bytes);
    for (std::int64_t y = next + halo_rows_; y < std::min(next + halo_rows_ + count, height_);
         ++y) {
      ahead_.add(input_ + y * in[0] + source.begin * in[1], source.count() * in[1]);
    }
    for (std::int64_t y = next; y < next + count; ++y) {
      ahead_.add(output_ + y * out[0] + columns.begin * out[1], columns.count() * out[1]);
    }
  }

  /// A line that nothing reads: for rows that a kernel makes unasked, and for gathering the input.
  [[nodiscard]] std::byte* spare_line() const {
    return as_bytes(layout_.staged[kernels_.block_rows]);
  }

  /// Makes rows of what the first `depth` stencils and their point steps give.
  void produce(std::size_t depth, Rows batch, const Target& target) {
    if (depth == 0) return load(batch, target);
    Level& level = layout_.levels[depth - 1];
    const Stencil& stencil = *level.stencil;
    const Rows missing =
        level.ring.advance_to(rows_read(batch, stencil.halo().y, stencil.border, height_));
    for_each_run(missing, height_, [&](Rows run, std::int64_t /*skipped*/) {
      for_each_batch(run, [&](Rows part) { take_in(depth - 1, part); });
    });
    if (stencil.after.empty()) return apply(level, batch, target);
    apply(level, batch, scratch_target(layout_.work, level.output.count() * stencil.channels));
    for (int i = 0; i < batch.count; ++i) {
      finish(stencil.after, layout_.work[i], level.output.count(), target, i);
    }
  }

  /// Puts rows into a level's ring.
  void take_in(std::size_t index, Rows batch) {
    Level& level = layout_.levels[index];
    const Stencil& stencil = *level.stencil;
    const bool separable = stencil.kind == Stencil::Kind::separable;
    const std::int64_t samples = level.input.count() * stencil.channels;
    Target lines = scratch_target(level.incoming, samples);
    for (int i = 0; !separable && i < batch.count; ++i) {
      lines.rows[i] = as_bytes(level.ring.row(batch.first + i));
    }
    produce(index, batch, lines);
    for (int i = 0; i < batch.count; ++i) {
      auto* line = reinterpret_cast<float*>(lines.rows[i]);
      for (const BorderSample& sample : level.border) line[sample.target] = line[sample.source];
      if (stencil.border == Border::zero) {
        std::fill(line + std::min<std::int64_t>(level.window_offset, 0), line, 0.0F);
        std::fill(line + samples, line + level.padded_end, 0.0F);
      }
    }
    for (int i = 0; separable && i < batch.count; ++i) {
      kernels_.along_row(level.incoming[i] + level.window_offset,
                         {stencil.weights.data(), stencil.width, 1, stencil.channels},
                         level.ring.row(batch.first + i),
                         run(round_up(level.output.count() * stencil.channels, block_samples)));
    }
  }

  /// Points at the rows under the windows of a whole block, of which `batch` may be a part.
  const float* const* window_rows(Level& level, Rows batch, std::int64_t offset) const {
    const Stencil& stencil = *level.stencil;
    const std::int64_t top = batch.first - stencil.anchor_y;
    const std::int64_t count = batch.count + stencil.height - 1;
    const float** rows = level.window_rows.data();
    if (top >= 0 && top + count <= height_) {
      level.ring.rows(top, count, offset, rows);
    } else {
      for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t y = border_position(top + i, height_, stencil.border);
        rows[i] = (y < 0 ? layout_.zeros : level.ring.row(y)) + offset;
      }
    }
    std::fill(rows + count, rows + level.window_rows.size(), rows[0]);
    return rows;
  }

  void apply(Level& level, Rows batch, const Target& target) {
    const Stencil& stencil = *level.stencil;
    const StoreKernels& to = kernels_.to[target.dtype];
    const bool separable = stencil.kind == Stencil::Kind::separable;
    const float* const* rows = window_rows(level, batch, separable ? 0 : level.window_offset);
    const Window window{stencil.weights.data() + (separable ? stencil.width : 0),
                        separable ? 1 : stencil.width, stencil.height, stencil.channels};
    const bool gradient = stencil.kind == Stencil::Kind::gradient;
    if (!gradient &&
        (stencil.skips_zeros || window.height < kernels_.block_rows - 1 || batch.count == 1)) {
      for (int i = 0; i < batch.count; ++i) {
        list_taps(rows + i, window, stencil.skips_zeros);
        to.weighted_sum(layout_.tap_sources.data(), layout_.tap_weights.data(),
                        static_cast<int>(layout_.tap_weights.size()), target.rows[i],
                        run(target.count));
      }
      return;
    }
    RowPointers out = target.rows;
    std::fill(out.begin() + batch.count, out.end(), spare_line());
    (gradient ? to.gradient : to.window)(rows, window, out.data(), run(target.count));
  }

  void list_taps(const float* const* rows, const Window& window, bool skip_zeros) {
    layout_.tap_sources.clear();
    layout_.tap_weights.clear();
    const float* weight = window.weights;
    for (std::int64_t y = 0; y < window.height; ++y) {
      for (std::int64_t x = 0; x < window.width; ++x, ++weight) {
        if (skip_zeros && *weight == 0) continue;
        layout_.tap_sources.push_back(rows[y] + x * window.step);
        layout_.tap_weights.push_back(*weight);
      }
    }
  }

  /// Takes `line` through `steps` in place, and lets the last one write the target's row.
  void finish(std::span<const PointStep> steps, float* line, std::int64_t pixels,
              const Target& target, int row) {
    const PointStep* last = nullptr;
    for (const PointStep& step : steps) {
      if (step.kind == PointStep::Kind::mix) {
        kernels_.from.f32.mix(step, as_bytes(line), line, run(pixels));
      } else if (&step == &steps.back()) {
        last = &step;
      } else {
        kernels_.to.f32.point(&step, line, as_bytes(line),
                              run(round_up(pixels * step.channels, block_samples)));
      }
    }
    kernels_.to[target.dtype].point(last, line, target.rows[row], run(target.count));
  }

  void load(Rows batch, const Target& target) {
    std::span<const PointStep> steps = job_.plan.before;
    const PointStep* mix = nullptr;
    if (!steps.empty() && steps.front().kind == PointStep::Kind::mix) {
      mix = &steps.front();
      steps = steps.subspan(1);
    }
    const bool direct = steps.empty() && !job_.plan.stencils.empty();
    for (int i = 0; i < batch.count; ++i) {
      float* line = direct ? reinterpret_cast<float*>(target.rows[i]) : layout_.work[0];
      load_row(batch.first + i, mix, line);
      if (!direct) finish(steps, line, layout_.source.count(), target, i);
    }
  }

  void load_row(std::int64_t y, const PointStep* mix, float* line) {
    const ConstView& input = job_.input;
    const LoadKernels& from = kernels_.from[input.dtype()];
    const std::int64_t width = input.shape()[1];
    const std::int64_t channels = job_.plan.input_channels;
    for (std::int64_t at = layout_.source.begin; at < layout_.source.end;) {
      const std::int64_t x = modulo(at, width);
      const std::int64_t pixels = std::min(layout_.source.end - at, width - x);
      const std::byte* in = input_ + y * input.strides()[0] + x * input.strides()[1];
      if (!input_packed_) {
        const Shape shape{1, pixels, channels};
        const std::int64_t element = size_of(input.dtype());
        copy_strided(shape, element, in, input.strides(), spare_line(),
                     dense_strides(shape, element));
        in = spare_line();
      }
      if (mix) {
        from.mix(*mix, in, line, run(pixels));
      } else {
        from.convert(in, line, run(pixels * channels));
      }
      line += mix ? pixels : pixels * channels;
      at += pixels;
    }
  }

  const FilterJob& job_;
  const RowKernels& kernels_;
  TileLayout& layout_;
  std::int64_t height_;
  std::int64_t halo_rows_;
  const std::byte* input_;
  std::byte* output_;
  bool input_packed_;
  Lookahead ahead_;
};

}  // namespace

void run_tile(const FilterJob& job, Columns columns, Rows rows) {
  thread_local TileLayout layout;
  layout.arrange(job, columns);
  TileRun{job, layout}.write(columns, rows);
}

}  // namespace heddle::cpu
