// Every op as a plain value. The `make_` functions throw InputError unless the views fit the op and
// each other; a queue takes only ops that they have made.
#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "heddle/pipeline.hpp"
#include "heddle/view.hpp"
#include "ops/filter_plan.hpp"
#include "ops/gemm_op.hpp"
#include "ops/vector_op.hpp"

namespace heddle {

struct FilterOp {
  Pipeline pipeline;
  ConstView input;
  View output;

  [[nodiscard]] const FilterPlan& plan() const;
};

struct CopyOp {
  ConstView input;
  View output;
};

struct FillOp {
  View output;
  DType dtype;
  std::array<std::byte, 16> value;
};

using Op = std::variant<FilterOp, CopyOp, FillOp, MapOp, ReduceOp, GemmOp>;

void validate_filter(const Pipeline& pipeline, const ConstView& input, const ConstView& output);
FilterOp make_filter(const Pipeline& pipeline, const ConstView& input, const View& output);
CopyOp make_copy(const ConstView& source, const View& target);
FillOp make_fill(const View& target, const ConstView& element);

/// With which the op's errors begin.
std::string_view name_of(const Op& op);

/// The views that the op reads or writes, the output first. The rest are null.
std::array<const ConstView*, 3> views_of(const Op& op);

/// About how many arithmetic operations the op takes; moving a byte counts as one.
double work_of(const Op& op);

/// The op's input, or a copy of it if writing the output could change it.
ConstView protected_input(const ConstView& input, const View& output);

}  // namespace heddle
