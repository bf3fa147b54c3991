#include "heddle/shape.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace heddle {

Shape::Shape(std::span<const std::int64_t> extents) : rank_(extents.size()) {
  if (rank_ > max_rank) {
    fail_input("shape {}: at most {} axes are supported", fmt::join(extents, "x"), max_rank);
  }
  // Under this limit, sizes in bytes cannot overflow, even when rounded up.
  constexpr double max_elements = 0x1p58;
  double elements = 1;
  for (const std::int64_t extent : extents) {
    if (extent < 0) fail_input("shape {}: an extent is negative", fmt::join(extents, "x"));
    elements *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  }
  if (elements >= max_elements) fail_input("shape {}: too many elements", fmt::join(extents, "x"));
  std::ranges::copy(extents, extents_.begin());
}

Shape Shape::with(std::size_t axis, std::int64_t extent) const {
  if (axis >= rank_) fail_input("shape {}: it has no axis {}", to_string(*this), axis);
  auto extents = extents_;
  extents[axis] = extent;
  return Shape{std::span{extents.data(), rank_}};
}

std::string to_string(const Shape& shape) {
  return shape.rank() == 0 ? "scalar" : fmt::format("{}", fmt::join(shape.extents(), "x"));
}

}  // namespace heddle
