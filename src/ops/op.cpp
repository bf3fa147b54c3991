#include "ops/op.hpp"

#include <algorithm>
#include <cstring>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/overloaded.hpp"
#include "core/strided.hpp"
#include "ops/pipeline_state.hpp"

namespace heddle {

const FilterPlan& FilterOp::plan() const {
  return pipeline.state().plan(static_cast<int>(input.shape()[2]));
}

void validate_filter(const Pipeline& pipeline, const ConstView& input, const ConstView& output) {
  for (const DType dtype : {input.dtype(), output.dtype()}) {
    if (dtype != DType::u8 && dtype != DType::u16 && dtype != DType::f32) {
      fail_input("filter: images are u8, u16 or f32, not {}", name_of(dtype));
    }
  }
  const Shape expected = pipeline.output_shape(input.shape());
  const Shape& actual = output.shape();
  if (actual.rank() < 2 || actual.rank() > 3 || actual[0] != expected[0] ||
      actual[1] != expected[1] || actual[2] != expected[2]) {
    fail_input("filter: the output's shape is {}, but this pipeline turns {} into {}",
               to_string(actual), to_string(input.shape()), to_string(expected));
  }
}

FilterOp make_filter(const Pipeline& pipeline, const ConstView& input, const View& output) {
  validate_filter(pipeline, input, output);
  require_writable("filter", output);
  return {pipeline, input, output};
}

CopyOp make_copy(const ConstView& source, const View& target) {
  if (source.shape() != target.shape() || source.dtype() != target.dtype()) {
    fail_input("copy: the source is {} {}, but the target is {} {}", to_string(source.shape()),
               name_of(source.dtype()), to_string(target.shape()), name_of(target.dtype()));
  }
  require_writable("copy", target);
  return {source, target};
}

FillOp make_fill(const View& target, const ConstView& element) {
  if (element.dtype() != target.dtype()) {
    fail_input("fill: the value is {}, but the target is {}", name_of(element.dtype()),
               name_of(target.dtype()));
  }
  require_writable("fill", target);
  FillOp op{target, target.dtype(), {}};
  std::memcpy(op.value.data(), element.data(), size_of(op.dtype));
  return op;
}

std::string_view name_of(const Op& op) {
  using Name = std::string_view;
  return std::visit(Overloaded{[](const FilterOp&) { return Name{"filter"}; },
                               [](const CopyOp&) { return Name{"copy"}; },
                               [](const FillOp&) { return Name{"fill"}; },
                               [](const GemmOp&) { return Name{"gemm"}; },
                               [](const SortOp&) { return Name{"sort"}; },
                               [](const ScanOp&) { return Name{"scan"}; },
                               [](const KernelOp&) { return Name{"launch"}; },
                               [](const auto& other) { return name_of(other.kind); }},
                    op);
}

ViewsOf<ConstView> views_of(Op& op) {
  using Views = ViewsOf<ConstView>;
  const auto given = [](auto& view) -> ConstView* { return view ? &*view : nullptr; };
  return std::visit(
      Overloaded{[](FillOp& o) { return Views{{&o.output}, {}}; },
                 [](MapOp& o) { return Views{{&o.output}, {&o.x, &o.y}}; },
                 [](ReduceOp& o) { return Views{{&o.output}, {&o.x, &o.y}}; },
                 [](GemmOp& o) { return Views{{&o.output}, {&o.a, &o.b}}; },
                 [&](SortOp& o) {
                   return Views{{given(o.sorted_keys), given(o.sorted_values)},
                                {&o.keys, given(o.values)}};
                 },
                 [&](ScanOp& o) { return Views{{&o.output, given(o.total)}, {&o.input}}; },
                 [&](SearchOp& o) { return Views{{&o.output}, {&o.sorted, given(o.queries)}}; },
                 [](KernelOp&) { return Views{}; },
                 [](auto& o) { return Views{{&o.output}, {&o.input}}; }},
      op);
}

ViewsOf<const ConstView> views_of(const Op& op) {
  const auto [outputs, inputs] = views_of(const_cast<Op&>(op));
  return {{outputs[0], outputs[1]}, {inputs[0], inputs[1]}};
}

bool is_on_host(const Op& op) {
  return std::ranges::all_of(views_of(op).all(),
                             [](const ConstView* view) { return !view || view->on_host(); });
}

bool is_resident(const Op& op) {
  return std::ranges::none_of(views_of(op).all(),
                              [](const ConstView* view) { return view && view->on_host(); });
}

bool is_empty(const Op& op) {
  if (const auto* launch = std::get_if<KernelOp>(&op)) return launch->grid.groups.size() == 0;
  return std::ranges::none_of(
      views_of(op).outputs, [](const ConstView* view) { return view && view->shape().size() > 0; });
}

bool reads_output(const Op& op) {
  const auto* gemm = std::get_if<GemmOp>(&op);
  return gemm && gemm->beta != 0.0;
}

bool is_repeatable(const Op& op) {
  const auto [outputs, inputs] = views_of(op);
  for (const ConstView* output : outputs) {
    for (const ConstView* input : inputs) {
      if (input && output && may_overlap(*input, *output)) return false;
    }
  }
  return !reads_output(op);
}

bool needs_f64(const Op& op) {
  // These work on the keys' bits.
  if (std::holds_alternative<SortOp>(op) || std::holds_alternative<SearchOp>(op)) return false;
  const DType dtype = views_of(op).outputs[0]->dtype();
  return dtype == DType::f64 || dtype == DType::c128;
}

double work_of(const Op& op) {
  return std::visit(
      Overloaded{[](const FilterOp& filter) {
                   return static_cast<double>(filter.rows().count * filter.input.shape()[1]) *
                          filter.plan().work_per_pixel;
                 },
                 [](const CopyOp& copy) { return static_cast<double>(copy.output.bytes()); },
                 [](const FillOp& fill) { return static_cast<double>(fill.output.bytes()); },
                 [](const KernelOp&) { return 0.0; },
                 [](const auto& other) { return other.work(); }},
      op);
}

ConstView protected_input(const ConstView& input, const View& output) {
  if (may_overlap(input, output)) return dense_copy(input);
  return input;
}

}  // namespace heddle
