// NumPy arrays as Heddle's views.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "heddle/view.hpp"

namespace heddle::python {

/// Holds an array's memory in place. It uses the buffer protocol and not nanobind's ndarray, whose
/// strides count whole elements and so cannot describe a field of a packed record.
class Buffer {
 public:
  Buffer(nanobind::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, flags | PyBUF_STRIDES) != 0) {
      throw nanobind::python_error();
    }
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  /// The package passes only u8, u16 and f32, which their sizes tell apart.
  [[nodiscard]] View view() const {
    std::array<std::int64_t, PyBUF_MAX_NDIM> extents;
    std::copy_n(buffer_.shape, buffer_.ndim, extents.begin());
    const Shape shape{std::span{extents}.first(buffer_.ndim)};
    Strides strides{};
    std::copy_n(buffer_.strides, shape.rank(), strides.begin());
    const auto bytes = buffer_.itemsize;
    return {buffer_.buf,
            bytes == 1   ? DType::u8
            : bytes == 2 ? DType::u16
                         : DType::f32,
            shape, strides};
  }

 private:
  Py_buffer buffer_{};
};

}  // namespace heddle::python
