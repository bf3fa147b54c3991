#include "heddle/verification.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace heddle {

std::string to_string(const Verification& verification) {
  if (verification.samples == 1 && verification.passed()) return "the result matches the reference";
  if (!verification.first) {
    return fmt::format("all {} samples match the reference", verification.samples);
  }
  const auto& [index, actual, expected, bound] = *verification.first;
  // More digits than f32 has would only be noise, unless they are needed to show the difference.
  const int digits = static_cast<float>(actual) == static_cast<float>(expected) ? 17 : 9;
  const std::string values =
      fmt::format("{:.{}g} instead of {:.{}g} +- {:.2g}", actual, digits, expected, digits, bound);
  if (index.empty()) return "the result differs from the reference: it is " + values;
  return fmt::format("{} of {} samples differ from the reference; the first, at [{}], is {}",
                     verification.mismatches, verification.samples, fmt::join(index, ", "), values);
}

}  // namespace heddle
