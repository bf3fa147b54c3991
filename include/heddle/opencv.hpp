// A cv::Mat as a view, with no copy. It needs none of OpenCV's headers itself.
#pragma once

#include "heddle/error.hpp"
#include "heddle/view.hpp"

namespace heddle {

/// Height x width, and x channels if there are several, in the Mat's own order, such as BGR. The
/// Mat may be a region of another. It must have its size already, and outlive the calls.
template <class Mat>
  requires requires(Mat& mat) {
    mat.depth() + mat.channels() + mat.dims + mat.step[0];
    mat.ptr();
  }
auto view(Mat&& mat) {
  using enum DType;
  constexpr std::array by_depth{u8, i8, u16, i16, i32, f32, f64};
  if (mat.dims > 2 || mat.depth() >= std::ssize(by_depth))
    throw InputError("view: a Mat must have two axes, and a depth from CV_8U to CV_64F");
  const DType dtype = by_depth[mat.depth()];
  const Shape shape =
      mat.channels() > 1 ? Shape{mat.rows, mat.cols, mat.channels()} : Shape{mat.rows, mat.cols};
  Strides strides = dense_strides(shape, size_of(dtype));
  if (mat.rows > 1) strides[0] = static_cast<std::int64_t>(mat.step[0]);
  return ViewOf<std::remove_reference_t<Mat>>{mat.data, dtype, shape, strides};
}

}  // namespace heddle
