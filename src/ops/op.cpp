#include "ops/op.hpp"

#include "core/fail.hpp"
#include "core/overloaded.hpp"
#include "core/strided.hpp"
#include "ops/pipeline_state.hpp"

namespace heddle {
namespace {

void require_writable(std::string_view op, const View& output) {
  if (may_overlap_itself(output)) {
    fail_input("{}: the output's strides ({}) make its elements overlap", op,
               fmt::join(std::span{output.strides()}.first(output.shape().rank()), ", "));
  }
}

void validate_op(const FilterOp& op) {
  validate_filter(op.pipeline, op.input, op.output);
  require_writable("filter", op.output);
}

void validate_op(const CopyOp& op) {
  if (op.input.shape() != op.output.shape() || op.input.dtype() != op.output.dtype()) {
    fail_input("copy: the source is {} {}, but the target is {} {}", to_string(op.input.shape()),
               name_of(op.input.dtype()), to_string(op.output.shape()), name_of(op.output.dtype()));
  }
  require_writable("copy", op.output);
}

void validate_op(const FillOp& op) {
  if (op.dtype != op.output.dtype()) {
    fail_input("fill: the value is {}, but the target is {}", name_of(op.dtype),
               name_of(op.output.dtype()));
  }
  require_writable("fill", op.output);
}

}  // namespace

const FilterPlan& FilterOp::plan() const {
  return pipeline.state().plan(static_cast<int>(input.shape()[2]));
}

void validate(const Op& op) {
  std::visit([](const auto& alternative) { validate_op(alternative); }, op);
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

const ConstView* input_of(const Op& op) noexcept {
  if (const auto* filter = std::get_if<FilterOp>(&op)) return &filter->input;
  if (const auto* copy = std::get_if<CopyOp>(&op)) return &copy->input;
  return nullptr;
}

const View& output_of(const Op& op) noexcept {
  return std::visit([](const auto& alternative) -> const View& { return alternative.output; }, op);
}

double work_of(const Op& op) {
  return std::visit(
      Overloaded{[](const FilterOp& filter) {
                   const Shape& shape = filter.input.shape();
                   return static_cast<double>(shape[0] * shape[1]) * filter.plan().work_per_pixel;
                 },
                 [](const auto& other) { return static_cast<double>(other.output.bytes()); }},
      op);
}

void run_on_host(const CopyOp& op) {
  copy_on_host(protected_input(op.input, op.output), op.output);
}

void run_on_host(const FillOp& op) {
  copy_on_host(ConstView{op.value.data(), op.dtype, op.output.shape(), Strides{}}, op.output);
}

ConstView protected_input(const ConstView& input, const View& output) {
  if (may_overlap(input, output)) return dense_copy(input);
  return input;
}

}  // namespace heddle
