#include "heddle/view.hpp"

#include <new>

#include "core/fail.hpp"
#include "core/memory.hpp"
#include "core/os.hpp"

namespace heddle {
namespace {

class HostMemory final : public detail::Memory {
 public:
  explicit HostMemory(std::size_t bytes)
      : data_(static_cast<std::byte*>(::operator new(bytes, cache_line, std::nothrow))) {
    if (!data_) fail_device("cpu: out of memory for {} bytes", bytes);
    os::prefer_huge_pages(data_, bytes);
  }
  ~HostMemory() override { ::operator delete(data_, cache_line); }

  [[nodiscard]] std::byte* data() const noexcept { return data_; }

 private:
  static constexpr std::align_val_t cache_line{64};
  std::byte* data_;
};

}  // namespace

void detail::require_size(std::int64_t elements, const Shape& shape) {
  if (elements != shape.size()) {
    fail_input("view: the shape {} needs {} elements, but there are {}", to_string(shape),
               shape.size(), elements);
  }
}

ConstView::ConstView(detail::Location location, DType dtype, const Shape& shape,
                     const Strides& strides)
    : location_(std::move(location)), dtype_(dtype), shape_(shape), strides_(strides) {
  if (!location_.base && !location_.memory && shape.size() > 0) {
    fail_input("view: the data pointer is null");
  }
  // An axis of one element has no real stride. Giving it the dense one spares every reader a case.
  const Strides dense = dense_strides(shape, size_of(dtype));
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    if (shape[axis] == 1) strides_[axis] = dense[axis];
  }
}

ConstView::ConstView(const void* data, DType dtype, const Shape& shape, const Strides& strides)
    : ConstView(detail::Location{static_cast<std::byte*>(const_cast<void*>(data))}, dtype, shape,
                strides) {}

bool ConstView::is_dense(std::size_t first_axis) const noexcept {
  const Strides dense = dense_strides(shape_, size_of(dtype_));
  for (std::size_t axis = first_axis; axis < max_rank; ++axis) {
    if (strides_[axis] != dense[axis]) return shape_.size() == 0;
  }
  return true;
}

const std::byte* ConstView::data() const {
  if (!on_host()) fail_input("view: its elements are in a GPU's memory; download them first");
  return location_.base + location_.offset;
}

ConstView ConstView::slice(std::size_t axis, std::int64_t first, std::int64_t count) const {
  if (axis >= shape_.rank() || first < 0 || count < 0 || first > shape_[axis] - count) {
    fail_input("slice: {} indices from {} on axis {} do not fit the shape {}", count, first, axis,
               to_string(shape_));
  }
  detail::Location location = location_;
  if (shape_.size() > 0 && count > 0) location.offset += first * strides_[axis];
  return {std::move(location), dtype_, shape_.with(axis, count), strides_};
}

ConstView ConstView::reshape(const Shape& shape) const {
  if (!is_dense()) fail_input("reshape: the view has gaps; copy it first");
  detail::require_size(shape_.size(), shape);
  return {location_, dtype_, shape, dense_strides(shape, size_of(dtype_))};
}

ConstView ConstView::transposed() const {
  const std::size_t rank = shape_.rank();
  if (rank < 2) fail_input("transpose: the shape {} has no two axes", to_string(shape_));
  std::array<std::int64_t, max_rank> extents{shape_[0], shape_[1], shape_[2], shape_[3]};
  Strides strides = strides_;
  std::swap(extents[rank - 2], extents[rank - 1]);
  std::swap(strides[rank - 2], strides[rank - 1]);
  return {location_, dtype_, Shape{std::span{extents}.first(rank)}, strides};
}

View allocate(DType dtype, const Shape& shape) {
  auto memory = std::make_shared<HostMemory>(shape.size() * size_of(dtype));
  std::byte* data = memory->data();
  return detail::dense_view(std::move(memory), data, dtype, shape);
}

}  // namespace heddle
