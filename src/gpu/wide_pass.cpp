#include "gpu/wide_pass.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "gpu/cost.hpp"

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
  int groups;
  double cycles;

  [[nodiscard]] int tile_length() const { return threads / tile_lines * run; }
  [[nodiscard]] int tile_width() const { return transposed ? tile_lines : tile_length(); }
  [[nodiscard]] int tile_height() const { return transposed ? tile_length() : tile_lines; }
  [[nodiscard]] std::int64_t pitch() const {
    return ceil_div(tile_length() + piece_taps - 1, 4) | 1;
  }
  [[nodiscard]] std::int64_t local_bytes() const {
    const std::int64_t held_rows =
        transposed ? tile_length() + piece_taps - 1 : tile_lines + piece_lines - 1;
    return 16 * ((tile_lines + piece_lines - 1) * pitch() + piece_lines * ceil_div(piece_taps, 4) +
                 ceil_div(held_rows, 2));
  }
};

/// Cuts the window into pieces that fit local memory. False if none do.
bool cut_window(WideLayout& layout, int bundle, const Target& target) {
  // Longer lines would not fit the registers; more local memory would leave a unit too few groups.
  constexpr std::int64_t max_piece_taps = 96;
  const std::int64_t budget = std::min<std::int64_t>(target.group_local_bytes, 47 << 10);
  layout.piece_taps = ceil_div(layout.window_taps, ceil_div(layout.window_taps, max_piece_taps));
  if (layout.piece_taps < layout.window_taps) layout.piece_taps -= layout.piece_taps % bundle;
  // The order of the sum allows several lines in a piece only if they are whole.
  layout.piece_lines = layout.piece_taps == layout.window_taps ? layout.window_lines : 1;
  for (std::int64_t pieces = 2; layout.local_bytes() > budget && layout.piece_lines > 1;
       pieces += 1 + pieces / 8) {
    layout.piece_lines = ceil_div(layout.window_lines, pieces);
  }
  return layout.local_bytes() <= budget;
}

void estimate(WideLayout& layout, const Group& group, const Target& target) {
  const std::int64_t across = ceil_div(layout.window_taps, layout.piece_taps);
  const std::int64_t pieces = across * ceil_div(layout.window_lines, layout.piece_lines);
  const std::int64_t held = (layout.tile_lines + layout.piece_lines - 1) *
                            round_up(layout.tile_length() + layout.piece_taps - 1, 32);
  const auto lines = static_cast<double>(across * layout.window_lines);
  const auto taps = static_cast<double>(layout.piece_taps);
  TileWork work{layout.tile_width(), layout.tile_height(), layout.threads};
  work.add_code(taps * layout.run + 10 * layout.run);
  work.use_registers(48 + layout.run);
  work.add(held * pieces, 10, 0.3 * group.channels);
  work.add_loading(2 * pieces, held * pieces,
                   pieces * ceil_div(held, std::int64_t{12} * layout.threads));
  work.add(layout.threads, lines * (taps * layout.run + 8), lines * (layout.run + 1.25 * taps) / 4);
  work.add(std::int64_t{layout.threads} * layout.run, 20, 1.5 * group.channels);
  layout.groups = work.resident_groups(target, layout.local_bytes());
  layout.cycles = work.cycles(group, target, layout.local_bytes());
}

WideLayout lay_out(const Group& group, const Target& target) {
  const Stencil& stencil = group.stencils.front();
  const Overrides& forced = target.overrides;
  WideLayout layout{};
  layout.transposed = stencil.width == 1;
  layout.window_taps = layout.transposed ? stencil.height : stencil.width;
  layout.window_lines = layout.transposed ? 1 : stencil.height;
  std::optional<WideLayout> best;
  for (const int threads : choices(forced.threads, {64, 128, 256})) {
    for (const int run : choices(forced.run, {4, 8, 16, 32})) {
      for (const int lines : choices(forced.tile_height, {8, 16, 32, 64})) {
        layout.threads = std::min(threads, target.max_threads);
        layout.run = run;
        layout.tile_lines = std::min(lines, layout.threads);
        // A tile narrower than a warp would leave most of each access to global memory unused.
        const bool narrow = layout.tile_width() < std::min(32, layout.threads);
        if ((narrow && !forced.run) || !cut_window(layout, stencil.bundle, target)) continue;
        estimate(layout, group, target);
        if (!best || layout.cycles < best->cycles) best = layout;
      }
    }
  }
  if (!best)
    fail_device("filter: the device has only {} bytes of local memory", target.group_local_bytes);
  return *best;
}

}  // namespace

double wide_cycles(const Group& group, const Target& target) {
  return lay_out(group, target).cycles;
}

Pass make_wide_pass(const Group& group, const Target& target) {
  const Stencil& stencil = group.stencils.front();
  const WideLayout layout = lay_out(group, target);
  KernelSource source{target.dialect, layout.threads, layout.groups, layout.local_bytes()};
  std::int64_t weights = 0;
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
      .define("BUNDLE", stencil.bundle)
      .define("CHANNELS", stencil.channels)
      .define("POINT_STEPS(pixel)", point_calls(stencil.after, true, weights))
      .include("wide");
  return {.source = source.text(),
          .window_weights = std::ssize(stencil.weights),
          .argument_weights = weights,
          .tile_width = layout.tile_width(),
          .tile_height = layout.tile_height(),
          .groups_per_tile = stencil.channels,
          .threads = layout.threads,
          .local_bytes = layout.local_bytes(),
          .halo_rows = stencil.halo().y,
          .border = stencil.border,
          .output_channels = stencil.channels};
}

}  // namespace heddle::gpu
