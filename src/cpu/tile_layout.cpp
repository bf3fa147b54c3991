#include "cpu/tile_layout.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

namespace heddle::cpu {
namespace {

constexpr std::int64_t cache_line_floats = 16;

/// Kernels run to the end of a block. An odd number of cache lines spreads rows over the cache.
std::int64_t pitch_for(std::int64_t samples) {
  return (ceil_div(samples + max_block_samples, cache_line_floats) | 1) * cache_line_floats;
}

/// The room before a level's first input column, which keeps that column on a cache line.
std::int64_t margin_of(const Level& level) {
  return round_up(std::max<std::int64_t>(-level.window_offset, 0), cache_line_floats);
}

/// The number of stencils, from the first on, that wrap.
std::size_t leading_wraps(const Steps& plan) {
  return std::ranges::find_if(plan.stencils,
                              [](const Stencil& s) { return s.border != Border::wrap; }) -
         plan.stencils.begin();
}

/// Stencils that all wrap see the image as periodic, so a tile simply reads on past the edge.
void place_columns(Level& level, const Stencil& stencil, Columns output, std::int64_t image_width,
                   bool periodic) {
  const std::int64_t halo = stencil.halo().x;
  const std::int64_t channels = stencil.channels;
  Columns input{output.begin - halo, output.end + halo};
  if (!periodic) input = {std::max<std::int64_t>(input.begin, 0), std::min(input.end, image_width)};
  const Columns read{output.begin - stencil.anchor_x,
                     output.end - stencil.anchor_x + stencil.width - 1};
  level.stencil = &stencil;
  level.input = input;
  level.output = output;
  level.window_offset = (read.begin - input.begin) * channels;
  level.padded_end = (std::max(read.end, input.end) - input.begin) * channels;
  level.in_place.reset();
  level.border.clear();
  if (stencil.border == Border::zero) return;
  for (const Columns outside : {Columns{read.begin, input.begin}, Columns{input.end, read.end}}) {
    for (std::int64_t x = outside.begin; x < outside.end; ++x) {
      const std::int64_t source = border_position(x, image_width, stencil.border);
      for (std::int64_t c = 0; c < channels; ++c) {
        level.border.push_back(
            {(x - input.begin) * channels + c, (source - input.begin) * channels + c});
      }
    }
  }
}

/// Small windows, for which a copy of their input would count, read the image itself. The columns
/// left on either side are none, or a block at least.
std::optional<Columns> columns_in_place(const FilterJob& job, const Level& first) {
  constexpr int tallest = 5;
  const Stencil& stencil = *first.stencil;
  const bool separable = stencil.kind == Stencil::Kind::separable;
  const bool pays = job.input.dtype() == DType::f32
                        ? separable || stencil.height <= tallest
                        : separable && stencil.width <= job.kernels.longest_converting_window;
  if (!pays || stencil.bundle > 1 || !job.input_is_packed || !job.plan.before.empty())
    return std::nullopt;
  const std::int64_t halo = stencil.halo().x;
  const std::int64_t edge = round_up(std::max<std::int64_t>(halo, 1),
                                     job.kernels.block_samples / std::gcd(stencil.channels, 4));
  Columns inner = first.output;
  if (inner.begin < halo) inner.begin = std::max(inner.begin + edge, halo);
  if (const std::int64_t limit = job.input.shape()[1] - halo; inner.end > limit)
    inner.end = std::min(inner.end - edge, limit);
  if (inner.count() < 8 * edge) return std::nullopt;
  return inner;
}

}  // namespace

bool needs_whole_rows(const Steps& plan) noexcept {
  return std::ranges::any_of(plan.stencils.subspan(leading_wraps(plan)),
                             [](const Stencil& s) { return s.border == Border::wrap; });
}

bool slides(const Steps& plan, const Stencil& stencil, DType input) noexcept {
  const int widest = input == DType::u8 ? 256 : (input == DType::u16 ? 16 : 0);
  return stencil.bundle > 1 && stencil.width <= widest && plan.before.empty() &&
         &stencil == plan.stencils.data();
}

void Level::pad(float* line) const {
  for (const BorderSample& sample : border) line[sample.target] = line[sample.source];
  if (stencil->border != Border::zero) return;
  std::fill(line + std::min<std::int64_t>(window_offset, 0), line, 0.0F);
  std::fill(line + input.count() * stencil->channels, line + padded_end, 0.0F);
}

void TileLayout::choose_loads(const FilterJob& job) {
  const std::int64_t width = job.input.shape()[1];
  const auto load = [&](Columns columns) {
    while (columns.count() > 0) {
      const std::int64_t count = std::min(columns.count(), width - modulo(columns.begin, width));
      loaded.push_back({columns.begin, columns.begin + count});
      columns.begin += count;
    }
  };
  loaded.clear();
  if (job.plan.stencils.empty()) return load(source);
  Level& first = levels.front();
  first.in_place = columns_in_place(job, first);
  if (!first.in_place) return load(source);
  // A wrapping border repeats the far end, which is then copied too.
  const std::int64_t halo = first.stencil->halo().x;
  if (first.in_place->begin > first.output.begin)
    load({source.begin, first.in_place->begin + halo});
  if (first.in_place->end < first.output.end) load({first.in_place->end - halo, source.end});
}

void TileLayout::arrange(const FilterJob& job, Columns columns) {
  const auto& stencils = job.plan.stencils;
  const std::int64_t height = job.input.shape()[0];
  const std::int64_t width = job.input.shape()[1];
  const std::int64_t batch_rows = job.batch_rows;
  const std::size_t periodic = columns.count() < width ? leading_wraps(job.plan) : 0;
  if (levels.size() < stencils.size()) levels.resize(stencils.size());
  const std::span used = std::span{levels}.first(stencils.size());

  std::int64_t longest = 0;
  for (std::size_t i = stencils.size(); i-- > 0;) {
    place_columns(used[i], stencils[i], columns, width, i < periodic);
    used[i].window_rows.resize(stencils[i].height + batch_rows + max_block_rows);
    used[i].bundle_rows.resize(used[i].window_rows.size());
    columns = used[i].input;
    longest = std::max(longest, margin_of(used[i]) + used[i].padded_end);
  }
  source = columns;
  choose_loads(job);
  longest = std::max(longest, source.count() * job.plan.input_channels);

  // Run once to learn the size, and again to hand out the memory.
  const auto distribute = [&](float* base) {
    std::int64_t taken = 0;
    const auto take = [&](std::int64_t count, std::int64_t margin, std::int64_t samples) {
      const Lines lines{base ? base + taken + margin : nullptr, pitch_for(margin + samples)};
      taken += count * lines.pitch;
      return lines;
    };
    const Lines zero_line = take(1, 0, longest);
    if (base) std::fill_n(base, zero_line.pitch, 0.0F);
    zeros = zero_line.first;
    work = take(batch_rows, 0, longest);
    for (Lines& lines : staged) lines = take(batch_rows, 0, longest);
    spare = take(1, 0, longest).first;
    for (Level& level : used) {
      const Stencil& stencil = *level.stencil;
      const std::int64_t capacity = std::min(height, batch_rows + 2 * stencil.halo().y);
      const bool separable = stencil.kind == Stencil::Kind::separable;
      level.incoming = take(separable ? batch_rows : capacity, margin_of(level), level.padded_end);
      const Lines held =
          separable ? take(capacity, 0, level.output.count() * stencil.channels) : level.incoming;
      level.ring = {held.first, held.pitch, capacity, height};
      level.running = {};
      level.running_row = -1;
      if (slides(job.plan, stencil, job.input.dtype())) {
        for (float*& line : level.running) line = take(1, 0, longest).first;
      }
      if (stencil.bundle == 1 || slides(job.plan, stencil, job.input.dtype())) continue;
      const std::int64_t bundles =
          batch_rows + (stencil.height / stencil.bundle - 1) * stencil.bundle;
      const Lines sums = take(bundles, 0, level.output.count() * stencil.channels);
      level.bundles = {sums.first, sums.pitch, bundles, height + stencil.height + batch_rows};
    }
    return taken;
  };
  const auto needed = static_cast<std::size_t>(distribute(nullptr) + cache_line_floats);
  if (memory_.size() < needed) memory_ = std::vector<float>(needed);
  void* base = memory_.data();
  std::size_t space = memory_.size() * sizeof(float);
  distribute(static_cast<float*>(std::align(cache_line_floats * sizeof(float), 1, base, space)));
}

}  // namespace heddle::cpu
