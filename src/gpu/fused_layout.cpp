#include "gpu/fused_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"

namespace heddle::gpu {
namespace {

// The figures in this file were tuned on an H100. Costs are in arithmetic instructions.
constexpr double cost_of_local_quad = 16;
constexpr std::int64_t max_unrolled_operations = 4500;
constexpr int max_sums_in_registers = 64;
constexpr int longest_separable_in_registers = 7;

std::vector<FusedStep> steps_of(const Group& group, const Target& target) {
  std::vector<FusedStep> steps;
  for (const Stencil& stencil : group.stencils) {
    // Stencils that all wrap see the image as periodic, so what lies outside it is already right.
    if (!steps.empty() && stencil.border != Border::wrap) steps.back().mend = stencil.border;
    const bool split = target.overrides.split_separable.value_or(
        std::max(stencil.width, stencil.height) > longest_separable_in_registers);
    if (stencil.kind == Stencil::Kind::separable && split) {
      for (Stencil& half : split_separable(stencil)) steps.push_back({std::move(half)});
    } else {
      steps.push_back({stencil});
    }
  }
  if (steps.empty()) {
    steps.push_back(
        {{Stencil::Kind::dense, Border::nearest, group.output_channels(), 1, 1, 0, 0, {}}});
  }
  Halo margin;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const Stencil& stencil = step->stencil;
    const bool together = step == steps.rbegin() || channels_after(stencil.after, 0) == 1;
    step->block_channels = together ? stencil.channels : 1;
    step->margin = margin;
    step->from_column = stencil.halo().x - stencil.anchor_x;
    step->from_row = stencil.halo().y - stencil.anchor_y;
    margin = {margin.x + stencil.halo().x, margin.y + stencil.halo().y};
  }
  steps.front().from_column += round_up(margin.x, 4) - margin.x;
  return steps;
}

std::int64_t quads_read(const FusedStep& step) {
  return ceil_div(step.from_column % 4 + step.block_width + step.stencil.width - 1, 4);
}

/// For one channel of one block.
std::int64_t operations(const FusedStep& step) {
  const Stencil& s = step.stencil;
  const std::int64_t pixels = std::int64_t{step.block_width} * step.block_height;
  const std::int64_t incoming = std::int64_t{step.block_width} * (step.block_height + s.height - 1);
  const std::int64_t points = 2 * std::ssize(s.after) * pixels;
  switch (s.kind) {
    case Stencil::Kind::separable: return points + incoming * s.width + pixels * s.height;
    case Stencil::Kind::gradient: return points + incoming * 3 + pixels * 14;
    default: return points + pixels * std::ssize(s.weights);
  }
}

/// What the threads of a group spend on `items` pieces of work. Idle threads cost a little too.
double spread(std::int64_t items, double each, int threads) {
  return each * (0.7 * static_cast<double>(round_up(items, 32)) +
                 0.3 * static_cast<double>(round_up(items, threads)));
}

/// Gives the step its cheapest block, and returns what the step then costs a tile.
double choose_block(FusedStep& step, bool last, const FusedLayout& layout, const Target& target) {
  const Stencil& stencil = step.stencil;
  double best = std::numeric_limits<double>::infinity();
  std::pair<int, int> chosen{4, 1};
  const auto use = [&](std::pair<int, int> block) {
    std::tie(step.block_width, step.block_height) = block;
    step.blocks_across = ceil_div(layout.tile_width + 2 * step.margin.x, block.first);
    step.blocks_down = ceil_div(layout.tile_height + 2 * step.margin.y, block.second);
  };
  for (const auto& block : {std::pair{4, 1}, {4, 2}, {4, 4}, {4, 8}, {8, 1}, {16, 1}}) {
    const auto [width, height] = block;
    if (width > 4 && (last || stencil.height > 1)) continue;
    if (last && height != target.overrides.block_height.value_or(height)) continue;
    use(block);
    const std::int64_t work = operations(step) * step.block_channels;
    if (width * height * step.block_channels > max_sums_in_registers ||
        work > max_unrolled_operations)
      continue;
    const auto quads = static_cast<double>(
        step.block_channels *
        ((height + stencil.height - 1) * quads_read(step) + (last ? 0 : height * width / 4)));
    const double storing = last ? height * (12.0 + 12 * step.block_channels) : 0;
    const double each =
        20 + std::max(static_cast<double>(work) + storing + quads, cost_of_local_quad * quads) +
        2 * quads;
    const double cost =
        spread(step.blocks_across * step.blocks_down * stencil.channels / step.block_channels, each,
               layout.threads);
    if (cost < best) std::tie(best, chosen) = std::pair{cost, block};
  }
  use(chosen);
  return best;
}

/// Steps take turns between two areas of local memory, reading one and writing the other.
void place_planes(FusedLayout& layout, const Group& group) {
  std::array<std::int64_t, 2> areas{};
  std::int64_t quads = (layout.tile_width + 2 * layout.loaded.x) / 4;
  std::int64_t rows = layout.tile_height + 2 * layout.loaded.y;
  bool threads_run_down = false;
  for (std::size_t i = 0; i < layout.steps.size(); ++i) {
    FusedStep& step = layout.steps[i];
    const std::int64_t last_block = (step.blocks_across - 1) * step.block_width / 4;
    quads = std::max(quads, step.from_column / 4 + last_block + quads_read(step));
    rows = std::max(rows,
                    step.from_row + step.blocks_down * step.block_height + step.stencil.height - 1);
    step.from.pitch = threads_run_down || step.block_width > 4 ? quads | 1 : quads;
    step.from.size = step.from.pitch * rows;
    areas[i % 2] = std::max(areas[i % 2], step.from.size * step.stencil.channels);
    quads = step.blocks_across * step.block_width / 4;
    rows = step.blocks_down * step.block_height;
    threads_run_down = step.block_width > 4;
  }
  const std::size_t count = layout.steps.size();
  if (layout.staged) {
    const std::int64_t row_bytes =
        layout.tile_width * group.output_channels() * size_of(group.output.dtype);
    areas[count % 2] = std::max(areas[count % 2], (row_bytes / 16 + 1) * layout.tile_height);
  }
  for (std::size_t i = 1; i < count; i += 2) layout.steps[i].from.start = areas[0];
  layout.staged_start = count % 2 == 1 ? areas[0] : 0;
  layout.rows_start = areas[0] + areas[1];
  layout.local_bytes = 16 * (layout.rows_start + layout.tile_height / 2 + layout.loaded.y);
}

/// Completes a layout whose tile and threads are set. False if it does not fit.
bool complete(FusedLayout& layout, const Group& group, const Target& target) {
  const std::int64_t loaded_quads =
      (layout.tile_width + 2 * layout.loaded.x) / 4 * (layout.tile_height + 2 * layout.loaded.y);
  double instructions =
      80.0 * layout.threads + spread(loaded_quads, 14 + 10.0 * group.channels, layout.threads);
  for (FusedStep& step : layout.steps) {
    instructions += choose_block(step, &step == &layout.steps.back(), layout, target);
  }
  place_planes(layout, group);
  if (std::isinf(instructions) || layout.local_bytes > target.group_local_bytes) return false;
  constexpr std::int64_t reserved_bytes = 1024;
  constexpr int threads_per_unit = 1024;
  layout.groups =
      std::clamp<std::int64_t>(target.unit_local_bytes / (layout.local_bytes + reserved_bytes), 1,
                               threads_per_unit / layout.threads);
  // Too few threads on a unit cannot hide the latency of their own instructions.
  const double starved = std::max(1.0, 512.0 / static_cast<double>(layout.groups * layout.threads));
  layout.cost =
      pixel_cost(group, target, starved * instructions / (layout.tile_width * layout.tile_height),
                 layout.groups);
  return true;
}

std::vector<int> choices(std::optional<int> forced, std::vector<int> usual) {
  return forced ? std::vector{*forced} : std::move(usual);
}

}  // namespace

std::optional<FusedLayout> lay_out_fused(const Group& group, const Target& target) {
  if (group.weight_count() > target.max_weights) return std::nullopt;
  const Overrides& forced = target.overrides;
  const Halo halo = total_halo(group.stencils);
  const int alignment = group.output.alignment;
  FusedLayout layout{0, 0, 0, steps_of(group, target), {round_up(halo.x, 4), halo.y}};
  layout.staged =
      alignment > 0 && (alignment < quad_alignment(group.output.dtype, group.output_channels()) ||
                        forced.staged.value_or(false));

  constexpr std::array max_tile_pixels{512, 2048, 8192, 8192};
  std::optional<FusedLayout> best;
  for (const int width : choices(forced.tile_width, {32, 64, 128, 256})) {
    for (const int height : choices(forced.tile_height, {8, 16, 32, 64})) {
      if (!forced.tile_width &&
          width * height > max_tile_pixels[static_cast<std::size_t>(target.size)])
        continue;
      for (const int threads : choices(forced.threads, {128, 256})) {
        layout.tile_width = width;
        layout.tile_height = height;
        layout.threads = std::min(threads, target.max_threads);
        if (complete(layout, group, target) && (!best || layout.cost < best->cost)) best = layout;
      }
    }
  }
  return best;
}

}  // namespace heddle::gpu
