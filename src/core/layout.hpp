// Other views of the same elements, for ops that may take them in any order.
#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>

#include "heddle/view.hpp"

namespace heddle {

/// Throws InputError if two elements of an op's output may share memory.
void require_writable(std::string_view op, const View& output);

/// Reorders the axes of views of one shape alike, so that the first view's strides descend, and
/// merges those that are contiguous in all. At least one axis is left.
void simplify(std::initializer_list<ConstView*> views);

/// Whether the address and the strides allow whole elements to be loaded.
bool is_aligned(const ConstView& view) noexcept;

/// Whether the views name the same elements in the same order.
bool is_same_view(const ConstView& a, const ConstView& b) noexcept;

/// As may_overlap, but false for two members of the same records.
bool may_share_elements(const ConstView& a, const ConstView& b) noexcept;

/// Whether writing `output` element by element could change what is still to be read of `input`.
bool is_spoilt_by(const ConstView& input, const ConstView& output) noexcept;

/// With one index left on each axis of stride 0.
ConstView without_repeats(const ConstView& view);
/// The bytes of that.
std::int64_t distinct_bytes(const ConstView& view) noexcept;

/// The inverse of without_repeats.
ConstView repeated(const ConstView& view, const Shape& shape);

inline View as_writable(const ConstView& view) {
  return {view.location(), view.dtype(), view.shape(), view.strides()};
}

using Allocate = std::function<View(DType, const Shape&)>;

/// New memory without gaps, whose axes lie in the order of those of `model`.
View allocate_like(const ConstView& model, const Allocate& allocate);

}  // namespace heddle
