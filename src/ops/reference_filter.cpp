#include "ops/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <set>

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "ops/pipeline_state.hpp"
#include "ops/reference_stage.hpp"

namespace heddle::reference {
namespace {

using Stages = std::span<const std::shared_ptr<const stage::Stage>>;

/// The byte offset of the i-th sample of row y.
std::int64_t offset_of(const ConstView& image, std::int64_t y, std::int64_t i) {
  const std::int64_t channels = image.shape()[2];
  const Strides& strides = image.strides();
  return y * strides[0] + i / channels * strides[1] + i % channels * strides[2];
}

Row read_row(const ConstView& image, std::int64_t y) {
  Row row(image.shape()[1] * image.shape()[2]);
  const std::byte* data = image.data();
  visit_real(image.dtype(), [&](auto element) {
    for (std::int64_t i = 0; i < std::ssize(row); ++i) {
      std::memcpy(&element, data + offset_of(image, y, i), sizeof element);
      row[i] = {static_cast<double>(element), 0};
    }
  });
  return row;
}

/// What an output of this type holds for `value`.
double stored(double value, DType dtype) {
  if (dtype == DType::f32) return static_cast<float>(value);
  if (std::isnan(value)) return 0;
  return std::nearbyint(std::clamp(value, 0.0, dtype == DType::u8 ? 255.0 : 65535.0));
}

template <class MakeRow>
Image make_rows(const Shape& shape, const std::set<std::int64_t>& wanted, const MakeRow& make_row) {
  Image image{shape[0], shape[1], {}};
  const std::vector<std::int64_t> order{wanted.begin(), wanted.end()};
  for (const std::int64_t y : order) image.rows.try_emplace(y);
  parallel_for(std::ssize(order), [&](std::int64_t i) {
    const os::IeeeScope ieee;
    image.rows.at(order[i]) = make_row(order[i]);
  });
  return image;
}

/// Calls `consume(y, row)` for each row of the result, in order.
template <class Consume>
void evaluate(Stages stages, std::int64_t halo, const ConstView& input, const Consume& consume) {
  const Shape& shape = input.shape();
  if (shape.size() == 0) return;
  const os::IeeeScope ieee;
  std::vector<Step> steps;
  for (const auto& stage : stages) steps.append_range(steps_of(*stage));

  const std::int64_t band = std::max<std::int64_t>(128, 8 * halo);
  for (std::int64_t first = 0; first < shape[0]; first += band) {
    // wanted[i] holds the rows that step i reads; the last holds the band itself.
    std::vector<std::set<std::int64_t>> wanted(steps.size() + 1);
    for (std::int64_t y = first; y < std::min(first + band, shape[0]); ++y) wanted.back().insert(y);
    for (std::size_t i = steps.size(); i-- > 0;) {
      for (const std::int64_t y : wanted[i + 1]) {
        const auto rows = steps[i].rows_needed(y, shape[0]);
        wanted[i].insert(rows.begin(), rows.end());
      }
    }
    Image image = make_rows(shape, wanted[0], [&](std::int64_t y) { return read_row(input, y); });
    for (std::size_t i = 0; i < steps.size(); ++i) {
      image =
          make_rows(shape, wanted[i + 1], [&](std::int64_t y) { return steps[i].row(image, y); });
    }
    for (const auto& [y, row] : image.rows) consume(y, row);
  }
}

bool allows(Sample expected, double actual, DType dtype) {
  if (std::isinf(expected.error)) return true;
  if (dtype == DType::f32 && std::isnan(expected.value)) return std::isnan(actual);
  return actual >= stored(expected.value - expected.error, dtype) &&
         actual <= stored(expected.value + expected.error, dtype);
}

}  // namespace

void filter(const Pipeline& pipeline, const ConstView& input, const View& output) {
  evaluate(pipeline.state().stages(), pipeline.halo().y, input,
           [&](std::int64_t y, const Row& row) {
             std::byte* data = output.data();
             visit_real(output.dtype(), [&](auto element) {
               for (std::int64_t i = 0; i < std::ssize(row); ++i) {
                 element = static_cast<decltype(element)>(stored(row[i].value, output.dtype()));
                 std::memcpy(data + offset_of(output, y, i), &element, sizeof element);
               }
             });
           });
}

Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output) {
  // A last threshold is judged apart: near it either side is right, but nothing in between is.
  Stages stages = pipeline.state().stages();
  const auto* threshold = stages.empty() ? nullptr : std::get_if<stage::Threshold>(&*stages.back());
  if (threshold) stages = stages.first(stages.size() - 1);

  Verification verification{output.shape().size(), 0, std::nullopt};
  const std::int64_t channels = output.shape()[2];
  evaluate(stages, pipeline.halo().y, input, [&](std::int64_t y, const Row& row) {
    const Row actual = read_row(output, y);
    for (std::int64_t i = 0; i < std::ssize(row); ++i) {
      const auto [likely, other] =
          threshold ? threshold_outcomes(*threshold, row[i]) : Outcomes{row[i], row[i]};
      const double value = actual[i].value;
      if (allows(likely, value, output.dtype()) || allows(other, value, output.dtype())) continue;
      if (verification.mismatches++ == 0) {
        verification.first = {{y, i / channels, i % channels}, value, likely.value, likely.error};
        verification.first->index.resize(output.shape().rank());
      }
    }
  });
  return verification;
}

}  // namespace heddle::reference
