#include "gpu/fused_layout.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "gpu/cost.hpp"

namespace heddle::gpu {
namespace {

// Tuned on an H100, as are the instruction counts below.
constexpr std::int64_t max_unrolled_operations = 3000;
constexpr int max_sums_in_registers = 64;

std::vector<FusedStep> steps_of(const Group& group, int longest_whole) {
  std::vector<FusedStep> steps;
  for (const Stencil& stencil : group.stencils) {
    // Stencils that all wrap see the image as periodic, so what lies outside it is already right.
    if (!steps.empty() && stencil.border != Border::wrap) steps.back().mend = stencil.border;
    const bool split = std::max(stencil.width, stencil.height) > longest_whole;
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

void add_work(TileWork& work, const FusedStep& step, bool last) {
  const Stencil& stencil = step.stencil;
  const int channels = step.block_channels;
  const int quads_made = step.block_height * step.block_width / 4;
  const std::int64_t quads =
      (step.block_height + stencil.height - 1) * quads_read(step) + (last ? 0 : quads_made);
  const double storing = last ? quads_made * (9.5 + 6.5 * channels) : 0;
  work.add(step.blocks_across * step.blocks_down * stencil.channels / channels,
           80 + static_cast<double>(operations(step) * channels) + storing,
           static_cast<double>(quads * channels));
  work.add_code(static_cast<double>(operations(step) * channels) + storing);
  work.use_registers(std::ssize(stencil.weights) > 32 || quads_made * channels > 8 ? 80 : 64);
}

/// Gives the step its best block. False if none fits the registers and the instruction cache.
bool choose_block(FusedStep& step, bool last, const FusedLayout& layout, const Target& target) {
  const auto use = [&](std::pair<int, int> block) {
    std::tie(step.block_width, step.block_height) = block;
    step.blocks_across = ceil_div(layout.tile_width + 2 * step.margin.x, block.first);
    step.blocks_down = ceil_div(layout.tile_height + 2 * step.margin.y, block.second);
  };
  std::optional<std::pair<double, std::pair<int, int>>> best;
  for (const auto& block : {std::pair{4, 1}, {4, 2}, {4, 4}, {4, 8}, {8, 1}, {16, 1}}) {
    const auto [width, height] = block;
    if (width > 4 && (last || step.stencil.height > 1)) continue;
    if (last && height != target.overrides.block_height.value_or(height)) continue;
    use(block);
    if (width * height * step.block_channels > max_sums_in_registers ||
        operations(step) * step.block_channels > max_unrolled_operations) {
      continue;
    }
    TileWork work{layout.tile_width, layout.tile_height, layout.threads};
    add_work(work, step, last);
    if (!best || work.effort() < best->first) best = {work.effort(), block};
  }
  if (best) use(best->second);
  return best.has_value();
}

/// Steps take turns between two areas of local memory, reading one and writing the other.
void place_planes(FusedLayout& layout, const Group& group) {
  std::array<std::int64_t, 2> areas{};
  std::int64_t quads = layout.load_quads;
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
  TileWork work{layout.tile_width, layout.tile_height, layout.threads};
  for (FusedStep& step : layout.steps) {
    const bool last = &step == &layout.steps.back();
    if (!choose_block(step, last, layout, target)) return false;
    add_work(work, step, last);
  }
  layout.load_quads = ceil_div(layout.tile_width + 2 * layout.loaded.x, 4);
  place_planes(layout, group);
  if (layout.local_bytes > target.group_local_bytes) return false;

  const std::int64_t items = layout.load_quads * (layout.tile_height + 2 * layout.loaded.y);
  const std::int64_t words = group.channels * size_of(group.input.dtype);
  const auto loads = static_cast<double>(4 * words) / std::max(layout.load_alignment, 4);
  const int planes = layout.steps.front().stencil.channels;
  work.add(items, 11 + (group.input.dtype == DType::f32 ? 1 : 30) * group.channels + 2 * loads,
           planes + 0.5 * loads * static_cast<double>(words) / 4);
  work.add_loading(1, 4 * items, ceil_div(ceil_div(items, layout.threads), 36 / (words + 1)));
  if (layout.staged) {
    const std::int64_t row_words =
        layout.tile_width * group.output_channels() * size_of(group.output.dtype) / 4;
    work.add(std::int64_t{32} * layout.tile_height,
             100 + 6.0 * static_cast<double>(ceil_div(row_words, 32)),
             static_cast<double>(row_words) / 32);
  }
  layout.groups = work.resident_groups(target, layout.local_bytes);
  layout.cycles = work.cycles(group, target, layout.local_bytes);
  return true;
}

/// Loading from exactly the first column needed lets windows start on a quad, which saves reads of
/// local memory. Loading from a multiple of four keeps the input's alignment.
FusedLayout start_layout(const Group& group, int longest_whole, bool shifted) {
  const Halo halo = total_halo(group.stencils);
  FusedLayout layout{0, 0, 0, steps_of(group, longest_whole), halo, group.input.alignment};
  if (!shifted) layout.loaded.x = round_up(halo.x, 4);
  layout.steps.front().from_column += layout.loaded.x - halo.x;
  const std::int64_t shift_bytes = layout.loaded.x * group.channels * size_of(group.input.dtype);
  while (layout.load_alignment > 1 && shift_bytes % layout.load_alignment != 0) {
    layout.load_alignment = layout.load_alignment > 4 ? layout.load_alignment / 2 : 1;
  }
  const int alignment = group.output.alignment;
  layout.staged =
      alignment > 0 && alignment < quad_alignment(group.output.dtype, group.output_channels());
  return layout;
}

}  // namespace

std::optional<FusedLayout> lay_out_fused(const Group& group, const Target& target) {
  if (group.weight_count() > target.max_weights) return std::nullopt;
  const Overrides& forced = target.overrides;
  std::optional<FusedLayout> best;
  for (const int longest_whole : choices(forced.longest_whole_separable, {3, 7})) {
    for (const int shifted : choices(forced.shifted, {0, 1})) {
      FusedLayout layout = start_layout(group, longest_whole, shifted != 0);
      for (const int width : choices(forced.tile_width, {16, 32, 64, 128, 256})) {
        for (const int height : choices(forced.tile_height, {8, 16, 32, 64})) {
          // Tall tiles with a halo at their sides are slower than their counts explain.
          if (height > width && layout.loaded.x > 0 && !forced.tile_height) continue;
          for (const int threads : choices(forced.threads, {128, 256})) {
            layout.tile_width = width;
            layout.tile_height = height;
            layout.threads = std::min(threads, target.max_threads);
            if (complete(layout, group, target) && (!best || layout.cycles < best->cycles))
              best = layout;
          }
        }
      }
    }
  }
  return best;
}

}  // namespace heddle::gpu
