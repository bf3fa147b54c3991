// The seeded table of filter cases, and the check that every device's result must pass.
// HEDDLE_TEST_SEED picks another table, and HEDDLE_TEST_PERCENT scales its length.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/devices.hpp"
#include "support/guarded_array.hpp"

namespace heddle::test {

struct FilterCase {
  /// Says all that is needed to reproduce it.
  std::string description;
  Pipeline pipeline;
  Shape shape;
  DType input_type = DType::f32;
  DType output_type = DType::f32;
  Layout input_layout = Layout::dense;
  Layout output_layout = Layout::dense;
  bool input_on_device = false;
  bool output_on_device = false;
  /// The f32 input holds NaN, infinities, subnormals and huge values.
  bool extreme = false;
  /// Small enough for the reference.
  bool verifiable = true;
};

/// `count` pipelines from the `first` on, each on a few shapes with sides of up to `longest_side`.
std::vector<FilterCase> filter_cases(int first, int count, std::int64_t longest_side);

View random_image(DType dtype, const Shape& shape, std::uint32_t seed, bool extreme = false);

/// Has finished when it returns.
using RunFilter = std::function<void(const Pipeline&, const ConstView&, const View&)>;
RunFilter run_on(Queue& queue);

/// The result must match the reference, have the CPU's bits, and leave all other memory alone.
testing::AssertionResult conforms(const FilterCase& test, const Device& device,
                                  const RunFilter& run);

}  // namespace heddle::test
