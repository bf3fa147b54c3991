// The elements of a view of one axis, at any stride and alignment.
#pragma once

#include <cstring>

#include "heddle/view.hpp"

namespace heddle::cpu {

template <class T>
struct Line {
  Line() = default;
  Line(std::byte* start, std::int64_t distance) : first(start), step(distance) {}
  explicit Line(const ConstView& view)
      : first(const_cast<std::byte*>(view.data())), step(view.strides()[0]) {}

  T operator[](std::int64_t i) const noexcept {
    T value;
    std::memcpy(&value, first + i * step, sizeof value);
    return value;
  }
  void set(std::int64_t i, T value) const noexcept {
    std::memcpy(first + i * step, &value, sizeof value);
  }
  [[nodiscard]] Line from(std::int64_t i) const noexcept { return {first + i * step, step}; }

  /// Null unless the elements are adjacent and aligned.
  [[nodiscard]] T* dense() const noexcept {
    return step == sizeof(T) && reinterpret_cast<std::uintptr_t>(first) % sizeof(T) == 0
               ? reinterpret_cast<T*>(first)
               : nullptr;
  }

  /// Calls `use` with a pointer if there is one, so that its loop can be vectorised, else with
  /// this.
  template <class Use>
  auto visit(const Use& use) const {
    return dense() ? use(dense()) : use(*this);
  }

  std::byte* first = nullptr;
  std::int64_t step = 0;
};

}  // namespace heddle::cpu
