#include "ops/op.hpp"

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
                               [](const auto& other) { return name_of(other.kind); }},
                    op);
}

std::array<const ConstView*, 3> views_of(const Op& op) {
  using Views = std::array<const ConstView*, 3>;
  return std::visit(Overloaded{[](const FillOp& o) { return Views{&o.output}; },
                               [](const MapOp& o) { return Views{&o.output, &o.x, &o.y}; },
                               [](const ReduceOp& o) { return Views{&o.output, &o.x, &o.y}; },
                               [](const GemmOp& o) { return Views{&o.output, &o.a, &o.b}; },
                               [](const auto& o) { return Views{&o.output, &o.input}; }},
                    op);
}

double work_of(const Op& op) {
  return std::visit(
      Overloaded{[](const FilterOp& filter) {
                   const Shape& shape = filter.input.shape();
                   return static_cast<double>(shape[0] * shape[1]) * filter.plan().work_per_pixel;
                 },
                 [](const GemmOp& gemm) { return gemm.work(); },
                 [](const MapOp& map) { return map.work(); },
                 [](const ReduceOp& reduce) { return reduce.work(); },
                 [](const auto& other) { return static_cast<double>(other.output.bytes()); }},
      op);
}

ConstView protected_input(const ConstView& input, const View& output) {
  if (may_overlap(input, output)) return dense_copy(input);
  return input;
}

}  // namespace heddle
