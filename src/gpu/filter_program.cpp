#include "gpu/filter_program.hpp"

#include <algorithm>

namespace heddle::gpu {
namespace {

/// Between passes, only a band of this size is kept.
constexpr std::int64_t most_band_bytes = 128 << 20;

Format format_of(const ConstView& view, const Region& region) {
  const std::int64_t sample = size_of(view.dtype());
  const auto channels = static_cast<int>(view.shape()[2]);
  if (region.strides[1] != channels * sample || region.strides[2] != sample)
    return {view.dtype(), 0};
  const std::int64_t low_bits = region.offset | region.strides[0] | region.misalignment;
  const int widest = quad_alignment(view.dtype(), channels);
  if (low_bits % widest == 0) return {view.dtype(), widest, view.shape()[1] % 4 == 0};
  return {view.dtype(), low_bits % 4 == 0 ? 4 : 1};
}

}  // namespace

Situation situation_of(const FilterOp& op, const Region& input, const Region& output) {
  return {format_of(op.input, input), format_of(op.output, output),
          size_class_of(op.input.shape()[0], op.input.shape()[1])};
}

FilterProgram::FilterProgram(const FilterPlan& plan, std::shared_ptr<const FilterKernels> compiled,
                             BufferPool& pool, driver::Stream& stream)
    : compiled_(std::move(compiled)) {
  const std::vector<float> all = weights_of(plan);
  const float* next = all.data();
  for (const Pass& pass : passes()) {
    Weights& own = weights_.emplace_back();
    if (const std::int64_t bytes = pass.window_weights * size_of(DType::f32); bytes > 0) {
      own.window = pool.lease(bytes);
      stream.upload(reinterpret_cast<const std::byte*>(next), *own.window, 0, bytes);
      stream.finish();
      next += pass.window_weights;
    }
    own.arguments.assign(next, next + pass.argument_weights);
    own.arguments.resize(padded_weight_count(pass.argument_weights));
    next += pass.argument_weights;
  }
}

void FilterProgram::run(const Shape& shape, const Region& input, const Region& output, Rows rows,
                        Workspace& workspace, Trace* trace) const {
  std::int64_t bands = 1;
  if (passes().size() > 1) {
    std::int64_t halo = 0;
    for (const Pass& pass : passes()) halo += pass.halo_rows;
    const std::int64_t row_bytes =
        shape[1] * passes().front().output_channels * size_of(DType::f32);
    bands = ceil_div(rows.count, std::max(most_band_bytes / row_bytes, 8 * halo + 1));
  }
  for (std::int64_t band = 0; band < bands; ++band) {
    const std::int64_t first = rows.count * band / bands;
    const Rows part{rows.first + first, rows.count * (band + 1) / bands - first};
    run_band(shape, input, output, part, workspace, trace);
  }
}

void FilterProgram::run_band(const Shape& shape, Region input, const Region& output, Rows rows,
                             Workspace& workspace, Trace* trace) const {
  for (std::size_t pass = 0; pass < passes().size(); ++pass) {
    Rows made = rows;
    for (std::size_t later = passes().size() - 1; later > pass; --later) {
      made = heddle::rows_read(made, passes()[later].halo_rows, passes()[later].border, shape[0]);
    }
    Region result = output;
    if (pass + 1 < passes().size()) {
      const Shape row{1, round_up(shape[1], 4), passes()[pass].output_channels};
      result = {nullptr, 0, dense_strides(row, size_of(DType::f32)), made};
      result.buffer =
          &workspace.buffer(pass % 2 == 0 ? Workspace::Use::even_pass : Workspace::Use::odd_pass,
                            made.count * result.strides[0]);
    }
    for_each_run(made, shape[0], [&](Rows run, std::int64_t skipped) {
      const std::int64_t origin =
          result.origin() + (skipped > 0 ? shape[0] * result.strides[0] : 0);
      time_on_device(trace, Phase::kernel, workspace.stream(),
                     [&] { launch(pass, shape, input, result, origin, run, workspace.stream()); });
    });
    input = result;
  }
}

void FilterProgram::launch(std::size_t index, const Shape& shape, const Region& input,
                           const Region& output, std::int64_t origin, Rows rows,
                           driver::Stream& stream) const {
  const Pass& pass = passes()[index];
  const Weights& weights = weights_[index];
  struct {
    FilterArguments fixed;
    std::array<float, max_argument_weights> weights;
  } arguments;
  arguments.fixed = {{input.offset, input.strides[0], input.strides[1], input.strides[2]},
                     {origin, output.strides[0], output.strides[1], output.strides[2]},
                     input.rows.first,
                     input.rows.count,
                     shape[1],
                     shape[0],
                     rows.first,
                     rows.first + rows.count,
                     ceil_div(shape[1], pass.tile_width)};
  std::ranges::copy(weights.arguments, arguments.weights.begin());
  const std::array buffers{input.buffer, output.buffer, weights.window.get()};
  stream.launch(
      {compiled_->kernels[index],
       arguments.fixed.tiles_across * ceil_div(rows.count, pass.tile_height) * pass.groups_per_tile,
       pass.threads, pass.local_bytes, std::span{buffers}.first(weights.window ? 3 : 2),
       std::as_bytes(std::span{&arguments, 1})
           .first(sizeof(FilterArguments) + 4 * weights.arguments.size())});
}

Rows rows_read(const FilterPlan& plan, Rows rows, std::int64_t height) {
  for (std::size_t i = plan.stencils.size(); i-- > 0;) {
    rows = heddle::rows_read(rows, plan.stencils[i].halo().y, plan.stencils[i].border, height);
  }
  return rows;
}

}  // namespace heddle::gpu
