// How two sets of pages differ, sample by sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "heddle/view.hpp"

namespace heddle::cli {

/// Holds a sample of any type without rounding.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

/// The plain type that holds the value, for printing.
std::variant<std::int64_t, std::uint64_t, double> narrowed(Exact value);
std::string format_number(Exact value);

struct Sample {
  std::size_t page;
  std::vector<std::int64_t> index;
  Exact a;
  Exact b;
  /// Infinite for a NaN against a number.
  Exact distance;
};

struct Difference {
  std::int64_t samples = 0;
  /// How many lie further apart than epsilon.
  std::int64_t differing = 0;
  /// The first of those furthest apart. Nothing if all are equal.
  std::optional<Sample> largest;
};

/// 0 if there are no samples.
double share_of_differing(const Difference& difference);

/// Adds one page to `difference`. The views are dense and of one shape, and may differ in type.
/// `pixels`, if given, holds a zero for each index of the first two axes, and gets the largest
/// distance beyond epsilon there.
void add_page(Difference& difference, std::size_t page, const ConstView& a, const ConstView& b,
              Exact epsilon, std::vector<double>* pixels);

}  // namespace heddle::cli
