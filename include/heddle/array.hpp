// Typed arrays that own memory on a device, or page-locked memory on the host.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "heddle/device.hpp"
#include "heddle/view.hpp"

namespace heddle {

/// New, uninitialised memory on a device, which lives as long as any view of it or call on it.
View allocate(const Device& device, DType dtype, const Shape& shape);

/// Likewise, but host memory that `device` reads and writes at the full rate of its link.
View allocate_page_locked(const Device& device, DType dtype, const Shape& shape);

/// Likewise, but memory that moves to whichever device a call on it runs on, and stays there.
View allocate_roaming(DType dtype, const Shape& shape);

/// Where a view's elements are now.
Device device_of(const ConstView& view);

namespace detail {

/// What Array and HostArray share: sole ownership, and constness that reaches the elements.
class Owner {
 public:
  Owner(Owner&& other) noexcept : view_(std::exchange(other.view_, {})) {}
  Owner& operator=(Owner&& other) noexcept {
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  [[nodiscard]] const Shape& shape() const noexcept { return view_.shape(); }
  [[nodiscard]] std::int64_t size() const noexcept { return shape().size(); }
  [[nodiscard]] const View& view() noexcept { return view_; }
  [[nodiscard]] const ConstView& view() const noexcept { return view_; }
  operator const View&() noexcept { return view_; }
  operator const ConstView&() const noexcept { return view_; }

 protected:
  explicit Owner(View view) : view_(std::move(view)) {}
  ~Owner() = default;

 private:
  View view_;
};

}  // namespace detail

/// A dense array, uninitialised at first. It may be destroyed while calls still use it.
template <Element T>
class Array : public detail::Owner {
 public:
  Array(const Device& device, const Shape& shape) : Owner(allocate(device, dtype_of<T>, shape)) {}
  /// A roaming array: see allocate_roaming.
  explicit Array(const Shape& shape) : Owner(allocate_roaming(dtype_of<T>, shape)) {}

  [[nodiscard]] Device device() const { return device_of(view()); }
};

/// A dense host array, page-locked for one device, whose transfers need no staging copy.
template <Element T>
class HostArray : public detail::Owner {
 public:
  HostArray(const Device& device, const Shape& shape)
      : Owner(allocate_page_locked(device, dtype_of<T>, shape)) {}

  [[nodiscard]] std::span<T> elements() {
    return {reinterpret_cast<T*>(view().data()), static_cast<std::size_t>(size())};
  }
  [[nodiscard]] std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(view().data()), static_cast<std::size_t>(size())};
  }
};

}  // namespace heddle
