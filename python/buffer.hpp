// NumPy arrays, and the memory behind heddle.DeviceArray, as Heddle's views.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "heddle/view.hpp"

namespace heddle::python {

/// Holds an array's memory in place. It uses the buffer protocol and not nanobind's ndarray, whose
/// strides count whole elements and so cannot describe a field of a packed record.
class Buffer {
 public:
  Buffer(nanobind::handle array, int flags) {
    if (!PyObject_CheckBuffer(array.ptr())) {
      resident_ = nanobind::cast<const View*>(array.attr("_view"));
    } else if (PyObject_GetBuffer(array.ptr(), &buffer_, flags | PyBUF_STRIDES | PyBUF_FORMAT) !=
               0) {
      throw nanobind::python_error();
    }
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] View view() const {
    if (resident_) return *resident_;
    std::array<std::int64_t, PyBUF_MAX_NDIM> extents;
    std::copy_n(buffer_.shape, buffer_.ndim, extents.begin());
    const Shape shape{std::span{extents}.first(buffer_.ndim)};
    Strides strides{};
    std::copy_n(buffer_.strides, shape.rank(), strides.begin());
    return {buffer_.buf, dtype(), shape, strides};
  }

 private:
  /// The package passes only types that Heddle has, in the host's byte order.
  [[nodiscard]] DType dtype() const {
    const std::string_view format = buffer_.format;
    const int doublings = std::countr_zero(static_cast<std::size_t>(buffer_.itemsize));
    const auto from = [](DType first, int steps) {
      return static_cast<DType>(static_cast<int>(first) + steps);
    };
    if (format.contains('Z')) return from(DType::c64, doublings - 3);
    if (format.ends_with('f') || format.ends_with('d')) return from(DType::f32, doublings - 2);
    return from(format.back() >= 'a' ? DType::i8 : DType::u8, doublings);
  }

  Py_buffer buffer_{};
  const View* resident_ = nullptr;
};

inline nanobind::tuple as_tuple(std::span<const std::int64_t> numbers) {
  auto tuple = nanobind::steal<nanobind::tuple>(PyTuple_New(std::ssize(numbers)));
  for (Py_ssize_t i = 0; i < std::ssize(numbers); ++i)
    PyTuple_SET_ITEM(tuple.ptr(), i, nanobind::int_(numbers[i]).release().ptr());
  return tuple;
}

}  // namespace heddle::python
