#include "gpu/wide_pass.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace heddle::gpu {
namespace {

struct WideLayout {
  bool transposed;
  int threads;
  int run;
  int tile_lines;
  std::int64_t window_taps;
  std::int64_t window_lines;
  std::int64_t piece_taps;
  std::int64_t piece_lines;

  [[nodiscard]] int tile_length() const { return threads / tile_lines * run; }
  [[nodiscard]] std::int64_t pitch() const {
    return ceil_div(tile_length() + piece_taps - 1, 4) | 1;
  }
  [[nodiscard]] std::int64_t local_bytes() const {
    const std::int64_t held_rows = transposed ? tile_length() + piece_taps - 1 : tile_lines + piece_lines - 1;
    return 16 * ((tile_lines + piece_lines - 1) * pitch() + piece_lines * ceil_div(piece_taps, 4) + ceil_div(held_rows, 2));
  }
};

WideLayout lay_out(const Stencil& stencil, const Target& target) {
  // Tuned on an H100. Longer lines than this would not fit the registers.
  constexpr std::int64_t max_piece_taps = 96;
  constexpr std::array runs{4, 8, 16, 16};
  constexpr std::array lines{8, 32, 32, 32};
  constexpr std::array threads{64, 128, 256, 256};
  const auto size = static_cast<std::size_t>(target.size);
  WideLayout layout{};
  layout.transposed = stencil.width == 1;
  layout.threads = std::min(target.overrides.threads.value_or(threads[size]), target.max_threads);
  layout.run = target.overrides.run.value_or(runs[size]);
  layout.tile_lines = std::min(target.overrides.tile_height.value_or(lines[size]), layout.threads);
  layout.window_taps = layout.transposed ? stencil.height : stencil.width;
  layout.window_lines = layout.transposed ? 1 : stencil.height;
  layout.piece_taps = ceil_div(layout.window_taps, ceil_div(layout.window_taps, max_piece_taps));
  // The order of the sum allows several lines in a piece only if they are whole.
  layout.piece_lines = layout.piece_taps == layout.window_taps ? layout.window_lines : 1;
  const std::int64_t budget = std::min<std::int64_t>(target.group_local_bytes, 47 << 10);
  for (std::int64_t pieces = 2; layout.local_bytes() > budget; ++pieces) {
    if (layout.piece_lines > 1) {
      layout.piece_lines = ceil_div(layout.window_lines, pieces);
    } else if (layout.threads > 1) {
      layout.threads /= 2;
      layout.tile_lines = std::min(layout.tile_lines, layout.threads);
    } else {
      fail_device("filter: the device has only {} bytes of local memory", target.group_local_bytes);
    }
  }
  return layout;
}

std::int64_t groups_on_unit(const WideLayout& layout, const Target& target) {
  return std::clamp<std::int64_t>(target.unit_local_bytes / (layout.local_bytes() + 1024), 1,
                                  1024 / layout.threads);
}

}  // namespace

double wide_cost(const Group& group, const Target& target) {
  const Stencil& stencil = group.stencils.front();
  const WideLayout layout = lay_out(stencil, target);
  const double per_sample = 35 + 1.15 * static_cast<double>(stencil.weights.size());
  return pixel_cost(group, target, per_sample * stencil.channels, groups_on_unit(layout, target));
}

Pass make_wide_pass(const Group& group, const Target& target) {
  const Stencil& stencil = group.stencils.front();
  const WideLayout layout = lay_out(stencil, target);
  const auto min_groups = static_cast<int>(
      std::min<std::int64_t>(groups_on_unit(layout, target), 768 / layout.threads));
  KernelSource source{target.dialect, layout.threads, min_groups, layout.local_bytes()};
  std::vector<float> weights;
  include_common(source, group, target);
  source.define("TRANSPOSED", layout.transposed)
      .define("RUN", layout.run)
      .define("TILE_LINES", layout.tile_lines)
      .define("PITCH", layout.pitch())
      .define("WINDOW_TAPS", layout.window_taps)
      .define("WINDOW_LINES", layout.window_lines)
      .define("PIECE_TAPS", layout.piece_taps)
      .define("PIECE_LINES", layout.piece_lines)
      .define("ANCHOR_X", stencil.anchor_x)
      .define("ANCHOR_Y", stencil.anchor_y)
      .define("BORDER", stencil.border)
      .define("SKIPS_ZEROS", stencil.skips_zeros)
      .define("CHANNELS", stencil.channels)
      .define("POINT_STEPS(pixel)", point_calls(stencil.after, true, weights))
      .include("wide");
  return {.source = source.text(),
          .weights = std::move(weights),
          .window = stencil.weights,
          .tile_width = layout.transposed ? layout.tile_lines : layout.tile_length(),
          .tile_height = layout.transposed ? layout.tile_length() : layout.tile_lines,
          .groups_per_tile = stencil.channels,
          .threads = layout.threads,
          .local_bytes = layout.local_bytes(),
          .halo_rows = stencil.halo().y,
          .border = stencil.border,
          .output_channels = stencil.channels};
}

}  // namespace heddle::gpu
