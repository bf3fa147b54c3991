#include "cpu/tile_pixels.hpp"

#include "core/strided.hpp"

namespace heddle::cpu {
namespace {

void load_columns(const FilterJob& job, const TileLayout& layout, std::int64_t y, Columns columns,
                  const PointStep* mix, float* line) {
  const ConstView& input = job.input;
  const std::int64_t channels = job.plan.input_channels;
  const std::byte* in = job.first_input + y * input.strides()[0] +
                        modulo(columns.begin, input.shape()[1]) * input.strides()[1];
  if (!job.input_is_packed) {
    const Shape shape{1, columns.count(), channels};
    const std::int64_t element = size_of(input.dtype());
    copy_strided(shape, element, in, input.strides(), as_bytes(layout.spare),
                 dense_strides(shape, element));
    in = as_bytes(layout.spare);
  }
  const LoadKernels& from = job.kernels.from[input.dtype()];
  const std::int64_t skipped = columns.begin - layout.source.begin;
  if (mix) return from.mix(*mix, in, line + skipped, columns.count());
  from.convert(in, line + skipped * channels, columns.count() * channels);
}

}  // namespace

void finish_row(const RowKernels& kernels, std::span<const PointStep> steps, float* line,
                std::int64_t pixels, const Target& target, int row) {
  const PointStep* last = nullptr;
  for (const PointStep& step : steps) {
    if (step.kind == PointStep::Kind::mix) {
      kernels.from.f32.mix(step, as_bytes(line), line, pixels);
    } else if (&step == &steps.back()) {
      last = &step;
    } else {
      kernels.to.f32.point(&step, line, as_bytes(line),
                           kernels.whole_blocks(pixels * step.channels));
    }
  }
  kernels.to[target.dtype].point(last, line, target.rows[row], target.count);
}

void load_rows(const FilterJob& job, const TileLayout& layout, Rows batch, const Target& target) {
  std::span<const PointStep> steps = job.plan.before;
  const PointStep* mix = nullptr;
  if (!steps.empty() && steps.front().kind == PointStep::Kind::mix) {
    mix = &steps.front();
    steps = steps.subspan(1);
  }
  const bool direct = steps.empty() && !job.plan.stencils.empty();
  for (int i = 0; i < batch.count; ++i) {
    float* line = direct ? reinterpret_cast<float*>(target.rows[i]) : layout.work(0);
    for (const Columns& columns : layout.loaded)
      load_columns(job, layout, batch.first + i, columns, mix, line);
    if (!direct) finish_row(job.kernels, steps, line, layout.source.count(), target, i);
  }
}

}  // namespace heddle::cpu
