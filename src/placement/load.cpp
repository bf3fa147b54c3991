#include "placement/load.hpp"

#include <algorithm>
#include <bit>

#include "core/hash.hpp"
#include "core/layout.hpp"
#include "ops/parts.hpp"

namespace heddle::placement {
namespace {

double bytes_of(const ConstView& view) { return static_cast<double>(distinct_bytes(view)); }

void describe(const FilterOp& op, Load& load) {
  const FilterPlan& plan = op.plan();
  // To bring a sample through the cache as f32 takes a stencil as long as so many multiply-adds.
  constexpr double work_per_sample = 8;
  double samples = plan.stencils.empty() ? plan.input_channels : 0;
  for (const Stencil& stencil : plan.stencils) samples += stencil.channels;
  samples *= static_cast<double>(op.input.shape()[0] * op.input.shape()[1]);
  load.traffic.task = Task::filter;
  load.arithmetic = {Task::wide_filter, work_of(op) + work_per_sample * samples};
  load.compilation = static_cast<double>(std::max<std::size_t>(plan.stencils.size(), 1));
  load.room_bytes = 0;
  load.needs_same_bits = true;
}

void describe(const GemmOp& op, Load& load) {
  const bool is_double = op.dtype() == DType::f64 || op.dtype() == DType::c128;
  const double each = static_cast<double>(op.m() * op.n()) * static_cast<double>(op.k());
  load.traffic.task = Task::gemv;
  load.arithmetic = {is_double ? Task::gemm_f64 : Task::gemm_f32,
                     each * static_cast<double>(op.batch()) * (is_complex(op.dtype()) ? 4 : 1)};
  load.compilation = 2;
  load.room_bytes = 0;
  load.api = device_kind_for(op.engine);
  if (reads_output(op) && op.output.on_host()) load.read_bytes += bytes_of(op.output);
}

void describe(const MapOp& /*op*/, Load& load) {
  load.compilation = 0.5;
  load.needs_same_bits = true;
}

void describe(const ReduceOp& /*op*/, Load& load) { load.traffic.task = Task::reduce; }

void describe(const SortOp& op, Load& load) {
  const auto bytes = static_cast<double>(op.keys.bytes() + op.count() * op.value_bytes());
  // Floats crowd under a few exponents.
  load.traffic = {op.sorted_values ? Task::sort_pairs : Task::sort_keys,
                  bytes * (is_floating(op.keys.dtype()) ? 1.25 : 1)};
  load.compilation = 3;
  load.room_bytes += bytes;
  load.sharing_bytes = 16 * bytes;
}

void describe(const ScanOp& op, Load& load) {
  load.sharing_bytes = load.traffic.amount;
  // Floats are summed with compensation.
  load.traffic = {Task::scan, load.traffic.amount * (is_floating(op.input.dtype()) ? 1.7 : 1)};
}

void describe(const SearchOp& op, Load& load) {
  const int steps = std::bit_width(static_cast<std::uint64_t>(op.sorted.shape()[0]));
  load.traffic = {Task::search, static_cast<double>(op.count()) * std::max(steps, 1)};
  load.compilation = 0.5;
  // Each device makes a whole table.
  if (!op.queries) load.sharing_bytes = 100 * load.traffic.amount;
}

/// These have no choice of device.
void describe(const CopyOp& /*op*/, Load& /*load*/) {}
void describe(const FillOp& /*op*/, Load& /*load*/) {}
void describe(const KernelOp& /*op*/, Load& /*load*/) {}

}  // namespace

std::uint64_t Load::family() const noexcept {
  // The exponent and one more bit, so amounts within a family differ by less than half.
  const auto size = [](double amount) { return std::bit_cast<std::uint64_t>(amount) >> 51; };
  return (Hash{} << traffic.task << size(traffic.amount) << size(arithmetic.amount)).value;
}

Load load_of(const Op& op) {
  Load load;
  const auto [outputs, inputs] = views_of(op);
  const auto add = [&](const ConstView* view, double& host_bytes) {
    const double bytes = view ? bytes_of(*view) : 0;
    load.traffic.amount += bytes;
    if (view && view->on_host()) host_bytes += bytes;
  };
  for (const ConstView* output : outputs) add(output, load.written_bytes);
  add(inputs[0], load.read_bytes);
  if (inputs[1] && !is_same_view(*inputs[0], *inputs[1])) add(inputs[1], load.read_bytes);
  load.room_bytes = load.traffic.amount;
  load.most_parts = divisible_extent(op);
  load.needs_f64 = needs_f64(op);
  std::visit([&](const auto& alternative) { describe(alternative, load); }, op);
  return load;
}

}  // namespace heddle::placement
