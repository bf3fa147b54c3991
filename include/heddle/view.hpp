// Strided views of the caller's memory or of an Array. Every op takes its data as views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>

#include "heddle/dtype.hpp"
#include "heddle/shape.hpp"

namespace heddle {

namespace detail {
class Memory;

/// Where a view's first element lies.
struct Location {
  /// Null in a GPU's memory.
  std::byte* base = nullptr;
  std::int64_t offset = 0;
  /// Null in the caller's own memory.
  std::shared_ptr<Memory> memory = nullptr;
};

void require_size(std::int64_t elements, const Shape& shape);
}  // namespace detail

/// A read-only view. It keeps memory that Heddle allocated alive. The caller's own memory must
/// outlive the calls that use it.
class ConstView {
 public:
  ConstView() = default;
  ConstView(detail::Location location, DType dtype, const Shape& shape, const Strides& strides);
  ConstView(const void* data, DType dtype, const Shape& shape, const Strides& strides);
  ConstView(const void* data, DType dtype, const Shape& shape)
      : ConstView(data, dtype, shape, dense_strides(shape, size_of(dtype))) {}

  [[nodiscard]] DType dtype() const noexcept { return dtype_; }
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] const Strides& strides() const noexcept { return strides_; }
  [[nodiscard]] const detail::Location& location() const noexcept { return location_; }

  /// Bytes in the elements themselves, gaps not counted.
  [[nodiscard]] std::int64_t bytes() const noexcept { return shape_.size() * size_of(dtype_); }
  /// Whether the axes from `first_axis` on are row-major without gaps.
  [[nodiscard]] bool is_dense(std::size_t first_axis = 0) const noexcept;
  /// Whether the host can read it through data().
  [[nodiscard]] bool on_host() const noexcept { return location_.base || !location_.memory; }
  /// The first element. Throws InputError for a view of a GPU's memory.
  [[nodiscard]] const std::byte* data() const;

  /// `count` indices of one axis, from `first` on. Throws InputError past the end.
  [[nodiscard]] ConstView slice(std::size_t axis, std::int64_t first, std::int64_t count) const;
  /// The same elements in another shape. The view must be dense.
  [[nodiscard]] ConstView reshape(const Shape& shape) const;
  /// The same elements with the last two axes swapped.
  [[nodiscard]] ConstView transposed() const;

 private:
  detail::Location location_;
  DType dtype_ = DType::u8;
  Shape shape_{0};
  Strides strides_{};
};

/// A view that ops may write through.
class View : public ConstView {
 public:
  View() = default;
  View(detail::Location location, DType dtype, const Shape& shape, const Strides& strides)
      : ConstView(std::move(location), dtype, shape, strides) {}
  View(void* data, DType dtype, const Shape& shape, const Strides& strides)
      : ConstView(data, dtype, shape, strides) {}
  View(void* data, DType dtype, const Shape& shape) : ConstView(data, dtype, shape) {}

  [[nodiscard]] std::byte* data() const { return const_cast<std::byte*>(ConstView::data()); }
  [[nodiscard]] View slice(std::size_t axis, std::int64_t first, std::int64_t count) const {
    return View{ConstView::slice(axis, first, count)};
  }
  [[nodiscard]] View reshape(const Shape& shape) const { return View{ConstView::reshape(shape)}; }
  [[nodiscard]] View transposed() const { return View{ConstView::transposed()}; }

 private:
  explicit View(ConstView part) : ConstView(std::move(part)) {}
};

template <class T>
using ViewOf = std::conditional_t<std::is_const_v<T>, ConstView, View>;

/// A dense, row-major view.
template <Element T>
ViewOf<T> view(T* data, const Shape& shape) {
  return {data, dtype_of<T>, shape};
}

/// A view whose rows start `row_bytes` apart.
template <Element T>
ViewOf<T> view(T* data, const Shape& shape, std::int64_t row_bytes) {
  Strides strides = dense_strides(shape, sizeof(T));
  strides[0] = row_bytes;
  return {data, dtype_of<T>, shape, strides};
}

/// A dense view of a vector, span or the like, which must hold exactly the shape's elements.
template <std::ranges::contiguous_range Range>
  requires std::ranges::borrowed_range<Range>
auto view(Range&& range, const Shape& shape) {
  detail::require_size(std::ranges::ssize(range), shape);
  return view(std::ranges::data(range), shape);
}

/// Likewise, of one axis.
template <std::ranges::contiguous_range Range>
  requires std::ranges::borrowed_range<Range> && Element<std::ranges::range_value_t<Range>>
auto view(Range&& range) {
  return view(std::ranges::data(range), {std::ranges::ssize(range)});
}

/// New, uninitialised host memory, which lives as long as any view of it.
View allocate(DType dtype, const Shape& shape);

}  // namespace heddle
