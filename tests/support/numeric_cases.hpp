// The seeded tables of products and vector ops, and the checks that every result must pass.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "support/dice.hpp"
#include "support/guarded_array.hpp"

namespace heddle::test {

/// Floating-point or complex values from -1 to 1. `extreme` adds a few NaNs and infinities.
View random_numbers(DType dtype, const Shape& shape, Dice& dice, bool extreme = false);

/// Holds `values` with gaps, order, direction and alignment drawn by chance, on `device` or the
/// host.
GuardedArray placed_by_chance(const ConstView& values, const Device& device, Dice& dice);

struct ProductLimits {
  /// Each of m, n and k is below this, but for one long side of a thin product.
  std::int64_t side;
  std::vector<DType> dtypes = {DType::f32, DType::f64, DType::c64, DType::c128};
  Engine engine = Engine::automatic;
  std::int64_t more_k = 0;
};

/// Draws product `index` of the table and makes it on `queue`. It must match the reference, and
/// leave all other memory alone. `damage` may spoil the result first.
testing::AssertionResult product_conforms(int index, const ProductLimits& limits, Queue& queue,
                                          const Device& device,
                                          const std::function<void(const View&)>& damage = {});

/// Likewise for one element-wise op, which must also give the reference's bits, and one reduction.
testing::AssertionResult vector_ops_conform(int index, std::int64_t most_elements, Queue& queue,
                                            const Device& device);

}  // namespace heddle::test
