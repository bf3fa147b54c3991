// The shape of a fused pass: its tile, each step's register block, and the planes in local memory.
#pragma once

#include <optional>
#include <vector>

#include "gpu/pass.hpp"

namespace heddle::gpu {

/// One f32 plane a channel. All three figures count quads of four floats.
struct Planes {
  std::int64_t start = 0;
  std::int64_t pitch = 0;
  std::int64_t size = 0;
};

struct FusedStep {
  /// Without weights and 1x1 in a pass of point steps only.
  Stencil stencil;
  /// The border that its result needs before the next step reads it.
  std::optional<Border> mend = {};
  /// How far its result reaches past the tile.
  Halo margin = {};
  int block_width = 4;
  int block_height = 1;
  int block_channels = 1;
  std::int64_t blocks_across = 0;
  std::int64_t blocks_down = 0;
  /// Where its first window starts in `from`.
  std::int64_t from_column = 0;
  std::int64_t from_row = 0;
  Planes from = {};
};

struct FusedLayout {
  int tile_width;
  int tile_height;
  int threads;
  std::vector<FusedStep> steps;
  /// How far the loaded region starts before the tile, and the alignment of its quads.
  Halo loaded = {};
  int load_alignment = 0;
  std::int64_t load_quads = 0;
  bool staged = false;
  std::int64_t staged_start = 0;
  /// Of the table of row offsets.
  std::int64_t rows_start = 0;
  std::int64_t local_bytes = 0;
  /// That fit on one compute unit.
  int groups = 0;
  double cycles = 0;
};

/// The cheapest layout, or none if the group is too large for one launch.
std::optional<FusedLayout> lay_out_fused(const Group& group, const Target& target);

Pass make_fused_pass(const Group& group, const Target& target, const FusedLayout& layout);

}  // namespace heddle::gpu
