#include "ops/vector_op.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace heddle {
namespace {

void require_floating(std::string_view op, const ConstView& x) {
  if (x.dtype() != DType::f32 && x.dtype() != DType::f64) {
    fail_input("{}: the elements must be f32 or f64, not {}", op, name_of(x.dtype()));
  }
}

void require_alike(std::string_view op, const ConstView& x, std::string_view name,
                   const ConstView& other) {
  if (x.shape() != other.shape() || x.dtype() != other.dtype()) {
    fail_input("{}: x is {} {}, but {} is {} {}", op, to_string(x.shape()), name_of(x.dtype()),
               name, to_string(other.shape()), name_of(other.dtype()));
  }
}

}  // namespace

std::string_view name_of(Elementwise kind) noexcept {
  constexpr std::array<std::string_view, 4> names{"add", "sub", "mul", "axpy"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Reduction kind) noexcept {
  constexpr std::array<std::string_view, 5> names{"dot", "sum", "min", "max", "norm"};
  return names[static_cast<std::size_t>(kind)];
}

void validate_map(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out) {
  require_floating(name_of(kind), x);
  require_alike(name_of(kind), x, "y", y);
  require_alike(name_of(kind), x, "the output", out);
}

void validate_reduce(Reduction kind, const ConstView& x, const ConstView& y) {
  require_floating(name_of(kind), x);
  if (kind == Reduction::dot) require_alike("dot", x, "y", y);
  if ((kind == Reduction::min || kind == Reduction::max) && x.shape().size() == 0) {
    fail_input("{}: the array is empty", name_of(kind));
  }
}

MapOp make_map(Elementwise kind, const ConstView& x, const ConstView& y, const View& out,
               double alpha) {
  validate_map(kind, x, y, out);
  require_writable(name_of(kind), out);
  MapOp op{kind, x.dtype() == DType::f32 ? static_cast<float>(alpha) : alpha, x, y, out};
  simplify({&op.output, &op.x, &op.y});
  return op;
}

ReduceOp make_reduce(Reduction kind, const ConstView& x, const ConstView& y, const View& result) {
  validate_reduce(kind, x, y);
  if (result.shape().size() != 1 || result.dtype() != x.dtype()) {
    fail_input("{}: the result is one {}, not {} {}", name_of(kind), name_of(x.dtype()),
               to_string(result.shape()), name_of(result.dtype()));
  }
  ReduceOp op{kind, x, kind == Reduction::dot ? y : x, result};
  simplify({&op.x, &op.y});
  return op;
}

}  // namespace heddle
