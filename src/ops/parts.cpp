#include "ops/parts.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "core/overloaded.hpp"
#include "core/strided.hpp"

namespace heddle {
namespace {

std::size_t longest_axis(const Shape& shape) {
  return std::ranges::max_element(shape.extents()) - shape.extents().begin();
}

/// Of the output. Parts of a batch need nothing twice.
std::size_t axis_to_cut(const GemmOp& op) {
  return op.batch() >= 16 ? 0 : longest_axis(op.output.shape());
}

void cut(ConstView& view, std::size_t axis, Rows range) {
  view = view.slice(axis, range.first, range.count);
}

/// The axis is one of the output's, or 3 for k.
GemmOp cut(GemmOp op, std::size_t axis, Rows range) {
  if (axis != 2) cut(op.a, std::min<std::size_t>(axis, 2), range);
  if (axis != 1) cut(op.b, axis == 3 ? 1 : axis, range);
  if (axis != 3) cut(op.output, axis, range);
  if (axis == 3 && range.first > 0) op.beta = 1;
  return op;
}

}  // namespace

std::int64_t divisible_extent(const Op& op) {
  return std::visit(
      Overloaded{[](const GemmOp& o) { return o.output.shape()[axis_to_cut(o)]; },
                 [](const MapOp& o) { return o.x.shape()[longest_axis(o.x.shape())]; },
                 [](const ReduceOp& o) { return o.x.shape()[longest_axis(o.x.shape())]; },
                 [](const SortOp& o) { return o.count(); },
                 [](const SearchOp& o) { return o.queries.value_or(o.sorted).shape()[0]; },
                 [](const KernelOp&) { return std::int64_t{1}; },
                 [](const auto& o) { return o.output.shape()[0]; }},
      op);
}

Op part_of(Op op, Rows range) {
  if (auto* filter = std::get_if<FilterOp>(&op)) {
    filter->band = range;
  } else if (auto* gemm = std::get_if<GemmOp>(&op)) {
    *gemm = cut(*gemm, axis_to_cut(*gemm), range);
  } else if (auto* search = std::get_if<SearchOp>(&op)) {
    cut(search->queries ? *search->queries : search->sorted, 0, range);
    if (search->queries) cut(search->output, 0, range);
  } else {
    const auto views = views_of(op);
    const Shape whole = views.inputs[0]->shape();
    for (ConstView* view : views.all()) {
      // A sum or a total has one element.
      if (view && view->shape() == whole) cut(*view, longest_axis(whole), range);
    }
  }
  return op;
}

Op with_safe_inputs(Op op, const Stager& stager) {
  const bool one_to_one = std::holds_alternative<MapOp>(op) || std::holds_alternative<ScanOp>(op);
  const auto [outputs, inputs] = views_of(op);
  for (ConstView* input : inputs) {
    if (input && (one_to_one ? is_spoilt_by : may_overlap)(*input, *outputs[0]))
      *input = (input->on_host() ? host_stager() : stager).copy_of(*input);
  }
  return op;
}

std::int64_t host_bytes(const GemmOp& op) {
  const auto of = [](const ConstView& view) { return view.on_host() ? distinct_bytes(view) : 0; };
  return of(op.a) + of(op.b) + of(op.output);
}

void for_each_panel(const GemmOp& op, std::int64_t bytes,
                    const std::function<void(const GemmOp&)>& run) {
  const Shape sides{op.batch(), op.m(), op.n(), op.k()};
  const std::size_t axis = op.batch() > 1 ? 0 : longest_axis(sides);
  if (host_bytes(op) <= bytes || sides[axis] == 1) return run(op);
  const std::int64_t half = sides[axis] / 2;
  for_each_panel(cut(op, axis, {0, half}), bytes, run);
  for_each_panel(cut(op, axis, {half, sides[axis] - half}), bytes, run);
}

}  // namespace heddle
