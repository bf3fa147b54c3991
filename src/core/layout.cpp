#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/memory.hpp"
#include "core/strided.hpp"

namespace heddle {
namespace {

/// Outermost first.
std::array<std::size_t, max_rank> axis_order(const ConstView& view) {
  std::array<std::size_t, max_rank> order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](std::size_t axis) {
    return std::pair{-std::abs(view.strides()[axis]), axis};
  });
  return order;
}

std::intptr_t start_of(const ConstView& view) { return detail::address_of(view).start; }

}  // namespace

void require_writable(std::string_view op, const View& output) {
  if (may_overlap_itself(output)) {
    fail_input("{}: the output's strides ({}) make its elements overlap", op,
               fmt::join(std::span{output.strides()}.first(output.shape().rank()), ", "));
  }
}

void simplify(std::initializer_list<ConstView*> views) {
  const Shape shape = (*views.begin())->shape();
  if (shape.rank() == 1) return;
  std::array<std::int64_t, max_rank> extents{shape.size()};
  // The innermost of the old axes that make each new one.
  std::array<std::size_t, max_rank> inner{max_rank - 1};
  std::size_t rank = 0;
  for (const std::size_t axis : axis_order(**views.begin())) {
    if (shape[axis] == 1 || shape.size() == 0) continue;
    const bool merges =
        rank > 0 && std::ranges::all_of(views, [&](const ConstView* view) {
          return view->strides()[inner[rank - 1]] == view->strides()[axis] * shape[axis];
        });
    if (!merges) extents[rank++] = 1;
    extents[rank - 1] *= shape[axis];
    inner[rank - 1] = axis;
  }
  const Shape merged{std::span{extents}.first(std::max<std::size_t>(rank, 1))};
  for (ConstView* view : views) {
    Strides strides{};
    for (std::size_t axis = 0; axis < merged.rank(); ++axis)
      strides[axis] = view->strides()[inner[axis]];
    *view = {view->location(), view->dtype(), merged, strides};
  }
}

bool is_aligned(const ConstView& view) noexcept {
  const std::int64_t element = size_of(view.dtype());
  // On the host, a complex number need only be aligned as its parts are.
  const std::int64_t start = view.on_host() && is_complex(view.dtype()) ? element / 2 : element;
  const Strides& strides = view.strides();
  return (start_of(view) & (start - 1)) == 0 &&
         ((strides[0] | strides[1] | strides[2] | strides[3]) & (element - 1)) == 0;
}

bool is_same_view(const ConstView& a, const ConstView& b) noexcept {
  return detail::address_of(a) == detail::address_of(b) && a.on_host() == b.on_host() &&
         a.shape() == b.shape() && size_of(a.dtype()) == size_of(b.dtype()) &&
         a.strides() == b.strides();
}

bool may_share_elements(const ConstView& a, const ConstView& b) noexcept {
  if (!may_overlap(a, b)) return false;
  const std::int64_t step = std::abs(a.strides()[0]);
  if (a.shape().rank() != 1 || b.shape().rank() != 1 || step == 0 ||
      step != std::abs(b.strides()[0]))
    return true;
  const std::int64_t apart = modulo(start_of(b) - start_of(a), step);
  return apart < size_of(a.dtype()) || apart + size_of(b.dtype()) > step;
}

bool is_spoilt_by(const ConstView& input, const ConstView& output) noexcept {
  return may_share_elements(input, output) && !is_same_view(input, output);
}

ConstView without_repeats(const ConstView& view) {
  ConstView distinct = view;
  for (std::size_t axis = 0; axis < view.shape().rank(); ++axis) {
    if (view.strides()[axis] == 0 && view.shape()[axis] > 1) distinct = distinct.slice(axis, 0, 1);
  }
  return distinct;
}

std::int64_t distinct_bytes(const ConstView& view) noexcept {
  std::int64_t bytes = size_of(view.dtype());
  for (std::size_t axis = 0; axis < view.shape().rank(); ++axis)
    bytes *= view.strides()[axis] == 0 ? std::min<std::int64_t>(view.shape()[axis], 1)
                                       : view.shape()[axis];
  return bytes;
}

ConstView repeated(const ConstView& view, const Shape& shape) {
  Strides strides = view.strides();
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (view.shape()[axis] != shape[axis]) strides[axis] = 0;
  }
  return {view.location(), view.dtype(), shape, strides};
}

View allocate_like(const ConstView& model, const Allocate& allocate) {
  const Shape& shape = model.shape();
  const auto order = axis_order(model);
  Strides strides{};
  std::int64_t bytes = size_of(model.dtype());
  for (std::size_t i = max_rank; i-- > 0; bytes *= shape[order[i]]) strides[order[i]] = bytes;
  return {allocate(model.dtype(), shape).location(), model.dtype(), shape, strides};
}

}  // namespace heddle
