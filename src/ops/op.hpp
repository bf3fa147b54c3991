// Every op as a plain value. The `make_` functions and `validated` throw InputError unless the
// views fit the op and each other; a queue takes only ops that they have made.
#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "heddle/pipeline.hpp"
#include "heddle/view.hpp"
#include "ops/filter_plan.hpp"
#include "ops/gemm_op.hpp"
#include "ops/kernel_op.hpp"
#include "ops/rows.hpp"
#include "ops/sort_op.hpp"
#include "ops/vector_op.hpp"

namespace heddle {

struct FilterOp {
  Pipeline pipeline;
  ConstView input;
  View output;
  /// The only rows to make.
  std::optional<Rows> band = {};

  [[nodiscard]] const FilterPlan& plan() const;
  [[nodiscard]] Rows rows() const noexcept { return band.value_or(Rows{0, input.shape()[0]}); }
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

using Op = std::variant<FilterOp, CopyOp, FillOp, MapOp, ReduceOp, GemmOp, SortOp, ScanOp, SearchOp,
                        KernelOp>;

void validate_filter(const Pipeline& pipeline, const ConstView& input, const ConstView& output);
FilterOp make_filter(const Pipeline& pipeline, const ConstView& input, const View& output);
CopyOp make_copy(const ConstView& source, const View& target);
FillOp make_fill(const View& target, const ConstView& element);

/// With which the op's errors begin.
std::string_view name_of(const Op& op);

/// Those that an op lacks are null, and so are all of a user's kernel.
template <class Viewed>
struct ViewsOf {
  std::array<Viewed*, 2> outputs;
  std::array<Viewed*, 2> inputs;

  [[nodiscard]] std::array<Viewed*, 4> all() const noexcept {
    return {outputs[0], outputs[1], inputs[0], inputs[1]};
  }
};

ViewsOf<const ConstView> views_of(const Op& op);
ViewsOf<ConstView> views_of(Op& op);

bool is_on_host(const Op& op);
/// Whether none of its arrays is on the host.
bool is_resident(const Op& op);
/// A copy or a fill, which runs where its memory is.
inline bool only_moves_data(const Op& op) noexcept {
  return std::holds_alternative<CopyOp>(op) || std::holds_alternative<FillOp>(op);
}
/// Whether it has nothing to write.
bool is_empty(const Op& op);
/// Whether its result depends on what the output held.
bool reads_output(const Op& op);
/// Whether an attempt that fails half way leaves all that a second one needs.
bool is_repeatable(const Op& op);
bool needs_f64(const Op& op);

/// About how many arithmetic operations the op takes; moving a byte counts as one.
double work_of(const Op& op);

/// The op's input, or a copy of it if writing the output could change it.
ConstView protected_input(const ConstView& input, const View& output);

}  // namespace heddle
