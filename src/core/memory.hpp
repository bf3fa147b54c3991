// The owner of the memory behind a view.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "heddle/view.hpp"

namespace heddle::detail {

class Backend;

/// Tells whether two owners hold the same bytes, as they may where a caller has lent them.
struct Address {
  /// Null for a pointer. Otherwise the buffer that `start` counts from.
  const void* buffer;
  std::intptr_t start;

  friend bool operator==(const Address&, const Address&) = default;
};

/// Derive from it to let views keep any allocation alive.
class Memory {
 public:
  explicit Memory(Backend* backend = nullptr) noexcept : Memory(backend, {this, 0}) {}
  Memory(Backend* backend, Address address) noexcept : backend_(backend), address_(address) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// The GPU that holds this memory, or that it is page-locked for. Null for plain host memory.
  [[nodiscard]] Backend* backend() const noexcept { return backend_; }
  [[nodiscard]] Address address() const noexcept { return address_; }

 private:
  Backend* backend_;
  Address address_;
};

/// Of a view's first element.
inline Address address_of(const ConstView& view) noexcept {
  const Location& location = view.location();
  const auto [buffer, start] =
      view.on_host() ? Address{nullptr, reinterpret_cast<std::intptr_t>(location.base)}
                     : location.memory->address();
  return {buffer, start + location.offset};
}

/// A dense view of all of `memory`, which starts at `host` unless a GPU holds it.
inline View dense_view(std::shared_ptr<Memory> memory, std::byte* host, DType dtype,
                       const Shape& shape) {
  return {Location{host, 0, std::move(memory)}, dtype, shape, dense_strides(shape, size_of(dtype))};
}

/// The GPU that holds a view's elements, or null for host memory and for an array that roams.
inline Backend* holder_of(const ConstView& view) noexcept {
  return view.on_host() ? nullptr : view.location().memory->backend();
}

}  // namespace heddle::detail
