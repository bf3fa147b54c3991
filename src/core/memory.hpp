// The owner of the memory behind a view.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "heddle/view.hpp"

namespace heddle::detail {

class Backend;

/// Derive from it to let views keep any allocation alive.
class Memory {
 public:
  explicit Memory(Backend* backend = nullptr) noexcept : backend_(backend) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// The GPU that holds this memory, or that it is page-locked for. Null for plain host memory.
  [[nodiscard]] Backend* backend() const noexcept { return backend_; }

 private:
  Backend* backend_;
};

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
