// Every op as a plain value. A queue accepts only ops that have passed `validate`.
#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "heddle/pipeline.hpp"
#include "heddle/view.hpp"
#include "ops/filter_plan.hpp"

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
  std::array<std::byte, 8> value;
};

using Op = std::variant<FilterOp, CopyOp, FillOp>;

/// Throws InputError unless the op's views fit it and each other.
void validate(const Op& op);
void validate_filter(const Pipeline& pipeline, const ConstView& input, const ConstView& output);

/// The view that the op reads, or null.
const ConstView* input_of(const Op& op) noexcept;
const View& output_of(const Op& op) noexcept;

/// About how many arithmetic operations the op takes; moving a byte counts as one.
double work_of(const Op& op);

/// Copies and fills are the same on every device that works in host memory.
void run_on_host(const CopyOp& op);
void run_on_host(const FillOp& op);

/// The op's input, or a copy of it if writing the output could change it.
ConstView protected_input(const ConstView& input, const View& output);

}  // namespace heddle
