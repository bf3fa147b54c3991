// Turns a fused layout into the definitions that kernels/fused_*.cl are compiled with.
#include <algorithm>

#include "gpu/fused_layout.hpp"

namespace heddle::gpu {
namespace {

void include_load_and_store(KernelSource& source, const Group& group, const FusedLayout& layout,
                            std::int64_t& weights) {
  const FusedStep& first = layout.steps.front();
  source.define("TILE_WIDTH", layout.tile_width)
      .define("TILE_HEIGHT", layout.tile_height)
      .define("IN_CHANNELS", group.channels)
      .define("IN_ALIGN", layout.load_alignment)
      .define("LOAD_LEFT", layout.loaded.x)
      .define("LOAD_TOP", layout.loaded.y)
      .define("LOAD_QUADS", layout.load_quads)
      .define("LOAD_ROWS", layout.tile_height + 2 * layout.loaded.y)
      .define("LOAD_PITCH", first.from.pitch)
      .define("LOAD_PLANE", first.from.size)
      .define("LOAD_CHANNELS", first.stencil.channels)
      .define("LOAD_BORDER", first.stencil.border)
      .define("LOAD_POINT_STEPS(pixel)", point_calls(group.before, false, weights))
      .include("fused_load")
      .define("OUT_CHANNELS", group.output_channels())
      .define("OUT_ALIGN", group.output.alignment)
      .define("WHOLE_QUADS", group.output.whole_quads)
      .define("STAGED", layout.staged)
      .define("STAGED_AT", layout.staged_start)
      .include("fused_store");
}

/// Returns the statements that run the step.
std::string include_step(KernelSource& source, const FusedLayout& layout, std::size_t index,
                         std::int64_t& weights) {
  const FusedStep& step = layout.steps[index];
  const Stencil& stencil = step.stencil;
  const bool last = index + 1 == layout.steps.size();
  const Planes to = last ? Planes{layout.staged_start} : layout.steps[index + 1].from;
  const bool no_stencil = stencil.kind == Stencil::Kind::dense && stencil.weights.empty();
  constexpr std::array kinds{"KIND_DENSE", "KIND_SEPARABLE", "KIND_GRADIENT"};
  source.define("STEP", fmt::format("step_{}", index))
      .define("KIND", no_stencil ? "KIND_NONE" : kinds[static_cast<std::size_t>(stencil.kind)])
      .define("IS_LAST", last)
      .define("WINDOW_WIDTH", stencil.width)
      .define("WINDOW_HEIGHT", stencil.height)
      .define("SKIPS_ZEROS", stencil.skips_zeros)
      .define("BUNDLE", stencil.bundle)
      .define("WEIGHTS", weights)
      .define("CHANNELS", stencil.channels)
      .define("BLOCK_WIDTH", step.block_width)
      .define("BLOCK_HEIGHT", step.block_height)
      .define("BLOCK_CHANNELS", step.block_channels)
      .define("RESULT_CHANNELS", channels_after(stencil.after, step.block_channels))
      .define("BLOCKS_ACROSS", step.blocks_across)
      .define("BLOCKS_DOWN", step.blocks_down)
      .define("FROM", step.from.start)
      .define("FROM_PITCH", step.from.pitch)
      .define("FROM_PLANE", step.from.size)
      .define("FROM_COLUMN", step.from_column)
      .define("FROM_ROW", step.from_row)
      .define("TO", to.start)
      .define("TO_PITCH", to.pitch)
      .define("TO_PLANE", to.size);
  weights += std::ssize(stencil.weights);
  source.define("POINT_STEPS(pixel)", point_calls(stencil.after, step.block_channels == 1, weights))
      .include("fused_step");

  std::string statements = fmt::format("BARRIER(); step_{}(local_quads, output, a, tile); ", index);
  if (step.mend) {
    statements +=
        fmt::format("BARRIER(); mend_border(local_quads + {}, a, tile, {}, {}, {}, {}, {}, {}); ",
                    to.start, step.margin.x, step.margin.y, to.pitch, to.size,
                    channels_after(stencil.after, stencil.channels), static_cast<int>(*step.mend));
  }
  return statements;
}

}  // namespace

Pass make_fused_pass(const Group& group, const Target& target, const FusedLayout& layout) {
  // Leaves a thread 80 registers at least: with fewer, NVRTC spills those of dense windows.
  const int min_groups = std::min(layout.groups, 768 / layout.threads);
  KernelSource source{target.dialect, layout.threads, min_groups, layout.local_bytes};
  std::int64_t weights = 0;
  include_common(source, group, target);
  include_load_and_store(source, group, layout, weights);
  std::string steps;
  for (std::size_t i = 0; i < layout.steps.size(); ++i)
    steps += include_step(source, layout, i, weights);
  source.define("STEPS", steps).define("ROWS_AT", layout.rows_start).include("fused_run");
  return {.source = source.text(),
          .window_weights = 0,
          .argument_weights = weights,
          .tile_width = layout.tile_width,
          .tile_height = layout.tile_height,
          .groups_per_tile = 1,
          .threads = layout.threads,
          .local_bytes = layout.local_bytes,
          .halo_rows = layout.loaded.y,
          .border = layout.steps.front().stencil.border,
          .output_channels = group.output_channels()};
}

}  // namespace heddle::gpu
