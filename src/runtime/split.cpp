#include "runtime/split.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "core/os.hpp"
#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "cpu/line.hpp"
#include "ops/parts.hpp"

namespace heddle {
namespace {

/// None is empty. Long ones start on round numbers, which keeps their alignment and their tiles
/// whole.
std::vector<Rows> ranges_for(std::int64_t extent, std::span<const double> shares) {
  const double shortest = std::ranges::min(shares) * static_cast<double>(extent);
  const auto unit = static_cast<std::int64_t>(
      std::bit_floor(static_cast<unsigned>(std::clamp(shortest / 2, 1.0, 128.0))));
  std::vector<Rows> ranges;
  std::int64_t first = 0;
  double sum = 0;
  for (std::int64_t later = std::ssize(shares) - 1; const double share : shares) {
    sum += share;
    const std::int64_t wanted =
        std::llround(sum * static_cast<double>(extent) / static_cast<double>(unit));
    const std::int64_t end =
        later == 0 ? extent
                   : std::clamp(wanted * unit, first + unit, (extent / unit - later) * unit);
    ranges.push_back({first, end - first});
    first = end;
    --later;
  }
  return ranges;
}

/// Adds one line to another of its shape and type, as a scan would. `terms` may repeat one element.
void add_to(const View& sums, const ConstView& terms) {
  visit_real(sums.dtype(), [&]<class Signed>(Signed) {
    using T = typename std::conditional_t<std::is_integral_v<Signed>, std::make_unsigned<Signed>,
                                          std::type_identity<Signed>>::type;
    constexpr std::int64_t piece = 1 << 16;
    parallel_for(ceil_div(sums.shape()[0], piece), [&](std::int64_t index) {
      const os::IeeeScope ieee;
      const cpu::Line<T> to{sums};
      const cpu::Line<T> from{terms};
      const std::int64_t end = std::min((index + 1) * piece, sums.shape()[0]);
      for (std::int64_t i = index * piece; i < end; ++i) to.set(i, to[i] + from[i]);
    });
  });
}

/// One element for each part, far enough apart for a driver to be lent each.
View partial_results(DType dtype, std::size_t count) {
  return column(allocate(dtype, {static_cast<std::int64_t>(count), 128}), 0);
}

void run_reduction(const ReduceOp& op, std::vector<Op>& parts, const RunParts& run_parts,
                   Executor& cpu) {
  const View partial = partial_results(op.x.dtype(), parts.size());
  for (std::int64_t i = 0; Op& part : parts)
    std::get<ReduceOp>(part).output = partial.slice(0, i++, 1);
  run_parts(parts);
  cpu.run(make_reduce(op.kind == Reduction::dot ? Reduction::sum : op.kind, partial, {}, op.output),
          nullptr);
}

void run_scan(const ScanOp& op, std::vector<Op>& parts, const RunParts& run_parts) {
  const View totals = partial_results(op.input.dtype(), parts.size());
  for (std::int64_t i = 0; Op& part : parts) std::get<ScanOp>(part).total = totals.slice(0, i++, 1);
  run_parts(parts);
  const View carry = totals.slice(0, 0, 1);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const ScanOp& part = std::get<ScanOp>(parts[i]);
    add_to(part.output, repeated(carry, part.output.shape()));
    add_to(carry, *part.total);
  }
  if (op.total) std::memcpy(op.total->data(), carry.data(), carry.bytes());
}

/// The counts for the stretches of the keys add up to those for all.
void run_bounds(const SearchOp& op, std::vector<Op>& parts, const RunParts& run_parts) {
  for (std::size_t i = 1; i < parts.size(); ++i)
    std::get<SearchOp>(parts[i]).output = allocate(op.output.dtype(), op.output.shape());
  run_parts(parts);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    for (std::int64_t row = 0; row < 3; ++row)
      add_to(column(op.output.transposed(), row),
             column(std::get<SearchOp>(parts[i]).output.transposed(), row));
  }
}

}  // namespace

void run_split(const Op& op, std::span<const double> shares, const RunParts& run_parts,
               Executor& cpu) {
  if (const auto* sort = std::get_if<SortOp>(&op)) return split_sort(*sort, shares, run_parts);
  const auto* reduction = std::get_if<ReduceOp>(&op);
  const Op safe = reduction ? op : with_safe_inputs(op, host_stager());
  std::vector<Op> parts;
  for (const Rows range : ranges_for(divisible_extent(op), shares))
    parts.push_back(part_of(safe, range));
  if (reduction) return run_reduction(*reduction, parts, run_parts, cpu);
  if (const auto* scan = std::get_if<ScanOp>(&op)) return run_scan(*scan, parts, run_parts);
  if (const auto* search = std::get_if<SearchOp>(&op); search && !search->queries)
    return run_bounds(*search, parts, run_parts);
  run_parts(parts);
}

}  // namespace heddle
