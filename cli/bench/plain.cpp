#include "plain.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <execution>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"

namespace heddle::cli::bench {
namespace {

/// On as many threads as Heddle has.
void for_each_row(Technology technology, std::int64_t rows,
                  const std::function<void(std::int64_t)>& body) {
  if (technology == Technology::par_unseq) {
    static tbb::task_arena arena{thread_count()};
    std::vector<std::int64_t> indices(rows);
    std::iota(indices.begin(), indices.end(), 0);
    arena.execute([&] {
      std::for_each(std::execution::par_unseq, indices.begin(), indices.end(), std::cref(body));
    });
  } else if (technology == Technology::openmp) {
#pragma omp parallel for num_threads(thread_count())
    for (std::int64_t row = 0; row < rows; ++row) body(row);
  } else {
    for (std::int64_t row = 0; row < rows; ++row) body(row);
  }
}

float* floats(const View& array) { return reinterpret_cast<float*>(array.data()); }

}  // namespace

void plain_add(Technology technology, const Arrays& arrays) {
  constexpr std::int64_t piece = 4096;
  const std::int64_t count = arrays[0].shape()[0];
  const float* const x = floats(arrays[0]);
  const float* const y = floats(arrays[1]);
  float* const sums = floats(arrays[2]);
  for_each_row(technology, ceil_div(count, piece), [=](std::int64_t row) {
    for (std::int64_t i = row * piece; i < std::min(count, (row + 1) * piece); ++i)
      sums[i] = x[i] + y[i];
  });
}

void plain_gemv(Technology technology, const Arrays& arrays) {
  const std::int64_t n = arrays[0].shape()[0];
  const float* const a = floats(arrays[0]);
  const float* const x = floats(arrays[1]);
  float* const y = floats(arrays[2]);
  for_each_row(technology, n,
               [=](std::int64_t row) { y[row] = std::inner_product(x, x + n, a + row * n, 0.0F); });
}

void plain_gemm(Technology technology, const Arrays& arrays) {
  const std::int64_t n = arrays[0].shape()[0];
  const float* const a = floats(arrays[0]);
  const float* const b = floats(arrays[1]);
  for_each_row(technology, n, [=, c = floats(arrays[2])](std::int64_t row) {
    float* const sums = c + row * n;
    std::fill_n(sums, n, 0.0F);
    for (std::int64_t k = 0; k < n; ++k) {
      const float factor = a[row * n + k];
      for (std::int64_t column = 0; column < n; ++column)
        sums[column] += factor * b[k * n + column];
    }
  });
}

void plain_correlation(Technology technology, const std::vector<float>& weights, int side,
                       const Arrays& arrays) {
  const std::int64_t n = arrays[0].shape()[0];
  const float* const image = floats(arrays[0]);
  for_each_row(technology, n, [&, result = floats(arrays[1])](std::int64_t y) {
    float* const sums = result + y * n;
    std::fill_n(sums, n, 0.0F);
    for (int tap = 0; tap < side * side; ++tap) {
      const std::int64_t row = y + tap / side - side / 2;
      const std::int64_t shift = tap % side - side / 2;
      if (row < 0 || row >= n) continue;
      const float weight = weights[tap];
      for (std::int64_t x = std::max<std::int64_t>(-shift, 0); x < std::min(n, n - shift); ++x)
        sums[x] += weight * image[row * n + x + shift];
    }
  });
}

}  // namespace heddle::cli::bench
