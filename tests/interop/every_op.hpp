// Every op on memory that is not Heddle's.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "heddle/heddle.hpp"

namespace heddle::test {

/// `make` gives memory of just that size, so that a checker sees any access past it.
inline void expect_every_op_right(Queue& queue,
                                  const std::function<View(DType, const Shape&)>& make) {
  constexpr std::int64_t side = 37, count = side * side;
  std::vector<float> numbers(count);
  for (std::int64_t i = 0; i < count; ++i) numbers[i] = static_cast<float>(i * 7919 % 251);
  const View x = make(DType::f32, {count}), y = make(DType::f32, {count});
  const View bytes = make(DType::u8, {side, side}), places = make(DType::i32, {count});
  const View a = x.reshape({side, side}), b = y.reshape({side, side});
  upload(queue, view(numbers), x);
  const auto checks = queue.verify([&] {
    filter(queue, Pipeline{}.box(3), a, bytes);
    filter(queue, Pipeline{}.sobel(), bytes, bytes);
    gemm(queue, a, a.transposed(), b);
    axpy(queue, 2, x, y, y);
    reduce(queue, Reduction::sum, x, {}, y.slice(0, 5, 1));
    scan(queue, x, y);
    sort(queue, x, y);
    lower_bound(queue, y, x, places);
  });
  EXPECT_EQ(checks.size(), 8U);
  for (const Verification& check : checks) EXPECT_TRUE(check.passed()) << to_string(check);
}

}  // namespace heddle::test
