// Shapes the portable kernels to a product: tiles or dots, and how many cuts of k fill the device.
#include <algorithm>
#include <optional>

#include "core/arithmetic.hpp"
#include "gpu/gemm.hpp"

namespace heddle::gpu {
namespace {

bool runs_along_k(const Operand& operand) {
  return std::abs(operand.step) <= std::abs(operand.line_step);
}

struct Tiling {
  int threads_down, threads_across, packs_down, packs_across;
  /// In 16 bytes.
  int depth_packs;
  int min_groups;
  /// The share of the peak rate that a unit full of such groups reaches on an H100.
  double efficiency;

  [[nodiscard]] int threads() const { return threads_down * threads_across; }
};

struct Tiles {
  Tiles(const Tiling& chosen, DType dtype)
      : tiling(chosen),
        pack(16 / static_cast<int>(size_of(dtype))),
        rows(chosen.threads_down * chosen.packs_down * pack),
        columns(chosen.threads_across * chosen.packs_across * pack),
        // Each thread loads a Pack of each operand at least.
        depth(std::max(chosen.depth_packs * pack,
                       chosen.threads() * pack / std::min(rows, columns))) {}

  [[nodiscard]] std::int64_t local_bytes() const {
    return std::int64_t{32} * depth * ((rows + columns) / pack + 2);
  }
  [[nodiscard]] std::int64_t count(const ProductArguments& p) const {
    return p.batch * ceil_div(p.m, rows) * ceil_div(p.n, columns);
  }

  [[nodiscard]] KernelForm form(const ProductArguments& p, DType dtype, bool marked) const {
    return {{"numbers", "gemm_common", "gemm_tiles"},
            tiling.threads(),
            local_bytes(),
            tiling.min_groups,
            {{{"DOUBLE", is_double(dtype)},
              {"PARTS", is_complex(dtype) ? 2 : 1},
              {"THREADS_DOWN", tiling.threads_down},
              {"THREADS_ACROSS", tiling.threads_across},
              {"PACKS_DOWN", tiling.packs_down},
              {"PACKS_ACROSS", tiling.packs_across},
              {"DEPTH", depth},
              {"A_ALONG_K", runs_along_k(p.a)},
              {"B_ALONG_K", runs_along_k(p.b)},
              {"MARKED", marked}}}};
  }

  Tiling tiling;
  int pack, rows, columns, depth;
};

/// Wider elements take more Packs for as many sums.
std::span<const Tiling> tilings_for(DType dtype) {
  static constexpr Tiling of_4_bytes[] = {{16, 16, 2, 2, 4, 2, 0.67},
                                          {8, 16, 2, 1, 4, 4, 0.58},
                                          {8, 8, 1, 1, 4, 8, 0.43},
                                          {4, 16, 1, 2, 4, 6, 0.42}};
  static constexpr Tiling of_8_bytes[] = {
      {16, 16, 4, 2, 4, 2, 0.7}, {8, 8, 2, 2, 4, 4, 0.55}, {8, 8, 1, 1, 4, 8, 0.3}};
  static constexpr Tiling of_16_bytes[] = {
      {16, 16, 4, 4, 8, 2, 0.7}, {8, 16, 4, 2, 8, 4, 0.6}, {8, 8, 2, 2, 8, 8, 0.4}};
  if (dtype == DType::f32) return of_4_bytes;
  return dtype == DType::c128 ? of_16_bytes : of_8_bytes;
}

struct Plan {
  KernelForm form;
  /// For one cut.
  std::int64_t groups;
};

/// Cuts k so that there are about `wanted` times as many groups, with `least` of it for each.
void cut(ProductArguments& p, std::int64_t wanted, std::int64_t least) {
  p.depth =
      round_up(ceil_div(std::max<std::int64_t>(p.k, 1), std::max<std::int64_t>(wanted, 1)), least);
  p.cuts = std::max<std::int64_t>(ceil_div(p.k, p.depth), 1);
}

std::optional<Plan> plan_tiles(ProductArguments& p, DType dtype, const Resources& resources) {
  const DeviceInfo& device = resources.info;
  std::optional<Tiles> best;
  double least = 0;
  const ProductArguments whole = p;
  for (const Tiling& tiling : tilings_for(dtype)) {
    const Tiles tiles{tiling, dtype};
    if (tiling.threads() > resources.most_threads ||
        tiles.local_bytes() > device.local_memory_bytes)
      continue;
    ProductArguments trial = whole;
    const std::int64_t slots = std::int64_t{device.units} * tiling.min_groups;
    cut(trial, std::min(slots / tiles.count(p), p.k / 128), tiles.depth);
    const auto per_unit = static_cast<double>(ceil_div(tiles.count(p) * trial.cuts, device.units));
    // A unit needs some hundreds of threads to hide its latencies.
    const double rounds = std::max(per_unit, 0.4 * (per_unit + tiling.min_groups));
    const double cost = rounds * tiles.rows * tiles.columns *
                        static_cast<double>(trial.depth + (trial.cuts > 1 ? 96 : 16)) /
                        tiling.efficiency;
    if (best && cost >= least) continue;
    best = tiles;
    least = cost;
    p = trial;
  }
  if (!best) return std::nullopt;
  return Plan{best->form(p, dtype, false), best->count(p)};
}

Plan plan_dots(ProductArguments& p, DType dtype, const Launcher& launcher, bool joins) {
  const int threads = launcher.threads(256);
  const std::int64_t dots = p.batch * p.m * p.n;
  const auto floor_of = [](std::int64_t value) {
    return static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1))));
  };
  // Neighbouring threads should read neighbouring elements of the larger operand.
  const Operand& larger = p.m >= p.n || joins ? p.a : p.b;
  p.lanes_adjacent = !joins && (runs_along_k(larger) || p.m * p.n == 1) && p.k >= 16;
  // The threads for each dot that would fill the device, once or twice over.
  const std::int64_t spare = (p.lanes_adjacent ? 4096 : 2048) * launcher.device.info.units / dots;
  const std::int64_t side_by_side =
      p.lanes_adjacent ? 1 : std::min<std::int64_t>(floor_of(2 * dots - 1), 32);
  const std::int64_t lanes = floor_of(std::min(
      {std::max<std::int64_t>(spare, p.lanes_adjacent ? 32 : 1), p.k / 8, threads / side_by_side}));
  p.lane_bits = std::countr_zero(static_cast<std::uint64_t>(lanes));
  // A second launch costs about as much as eight more rounds of loads.
  if (!joins && p.k > 64 * lanes) cut(p, spare / lanes, 8 * lanes);
  return {{{"numbers", "gemm_common", "gemm_dots"},
           threads,
           round_up(threads * size_of(dtype), 16),
           4,
           {{{"DOUBLE", is_double(dtype)},
             {"PARTS", is_complex(dtype) ? 2 : 1},
             {"JOINS", joins},
             {"RUN", 32 / size_of(dtype)}}}},
          ceil_div(dots * lanes, threads)};
}

}  // namespace

void multiply_natively(const GemmOp& op, const Launcher& launcher) {
  const DType dtype = op.dtype();
  // The thin tiles lie flat.
  if (dtype == DType::f32 && op.n() > 2 && op.n() <= 16 && op.m() >= 128)
    return multiply_natively(op.transposed(), launcher);
  ProductArguments product{op};
  const bool by_dots = std::min(op.m(), op.n()) <= 2 || op.m() * op.n() <= 144 || op.k() == 0;
  std::optional<Plan> plan = by_dots ? std::nullopt : plan_tiles(product, dtype, launcher.device);
  if (!plan) plan = plan_dots(product, dtype, launcher, false);
  const driver::Buffer* a = &buffer_of(op.a);
  const driver::Buffer* b = &buffer_of(op.b);
  if (product.cuts == 1)
    return launcher.launch(plan->form, plan->groups, {a, b, &buffer_of(op.output)}, product);

  const std::int64_t element = size_of(dtype);
  const std::int64_t row = round_up(op.n() * element, 16);
  product.c = {0, op.m() * row, row, element, true, false};
  product.cut_step = op.batch() * op.m() * row;
  product.scalars = {dtype, 1, 0};
  const auto sums = launcher.scratch(product.cuts * product.cut_step);
  launcher.launch(plan->form, plan->groups * product.cuts, {a, b, sums.get()}, product);

  ProductArguments join{op};
  join.a = {0, op.m() * row, row, product.cut_step, false, false};
  join.b = {0, 0, element, 0, false, false};
  join.k = join.depth = product.cuts;
  plan = plan_dots(join, dtype, launcher, true);
  launcher.launch(plan->form, plan->groups, {sums.get(), sums.get(), &buffer_of(op.output)}, join);
}

void multiply_marked_tiles(const GemmOp& op, const driver::Buffer& marks,
                           const Launcher& launcher) {
  const ProductArguments product{op};
  // Its second set of sums takes the registers of a second group.
  const Tiles tiles{{16, 16, 2, 2, 4, 1, 0}, DType::f32};
  launcher.launch(tiles.form(product, DType::f32, true), tiles.count(product),
                  {&buffer_of(op.a), &buffer_of(op.b), &buffer_of(op.output), &marks}, product);
}

}  // namespace heddle::gpu
