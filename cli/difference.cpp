#include "difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace heddle::cli {
namespace {

constexpr std::int64_t block_size = 1024;

template <class Wide>
using Block = std::array<Wide, block_size>;

const std::byte* address(const ConstView& view, std::int64_t index) {
  return view.data() + index * size_of(view.dtype());
}

template <class Wide>
void widen(const ConstView& view, std::int64_t first, std::int64_t count, Block<Wide>& block) {
  const std::byte* source = address(view, first);
  visit_real(view.dtype(), [&](auto value) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(&value, source + i * sizeof value, sizeof value);
      block[i] = static_cast<Wide>(value);
    }
  });
}

std::vector<std::int64_t> unravel(std::int64_t flat, const Shape& shape) {
  std::vector<std::int64_t> index(shape.rank());
  for (std::size_t axis = shape.rank(); axis-- > 0; flat /= shape[axis]) {
    index[axis] = flat % shape[axis];
  }
  return index;
}

template <class Wide>
void add_samples(Difference& difference, std::size_t page, const ConstView& a, const ConstView& b,
                 Wide epsilon, std::vector<double>* pixels) {
  const Shape& shape = a.shape();
  Wide largest = difference.largest ? static_cast<Wide>(difference.largest->distance) : 0;
  Block<Wide> left;
  Block<Wide> right;
  for (std::int64_t first = 0; first < shape.size(); first += block_size) {
    const std::int64_t count = std::min(block_size, shape.size() - first);
    if (a.dtype() == b.dtype() &&
        std::memcmp(address(a, first), address(b, first), count * size_of(a.dtype())) == 0) {
      continue;
    }
    widen(a, first, count, left);
    widen(b, first, count, right);
    for (std::int64_t i = 0; i < count; ++i) {
      if (left[i] == right[i] || (std::isnan(left[i]) && std::isnan(right[i]))) continue;
      const bool has_nan = std::isunordered(left[i], right[i]);
      const Wide distance =
          has_nan ? std::numeric_limits<Wide>::infinity() : std::abs(left[i] - right[i]);
      if (distance > largest) {
        largest = distance;
        difference.largest = {page, unravel(first + i, shape), left[i], right[i], distance};
      }
      if (distance <= epsilon && !has_nan) continue;
      ++difference.differing;
      if (pixels) {
        double& pixel = (*pixels)[(first + i) / (shape[2] * shape[3])];
        pixel = std::max(pixel, static_cast<double>(distance));
      }
    }
  }
}

bool fits_double(DType type) { return type != DType::i64 && type != DType::u64; }

}  // namespace

std::variant<std::int64_t, std::uint64_t, double> narrowed(Exact value) {
  if (value != std::trunc(value) || value < -0x1p63L || value >= 0x1p64L) {
    return static_cast<double>(value);
  }
  if (value < 0) return static_cast<std::int64_t>(value);
  return static_cast<std::uint64_t>(value);
}

std::string format_number(Exact value) {
  return std::visit([](auto number) { return fmt::to_string(number); }, narrowed(value));
}

double share_of_differing(const Difference& difference) {
  if (difference.samples == 0) return 0;
  return static_cast<double>(difference.differing) / static_cast<double>(difference.samples);
}

void add_page(Difference& difference, std::size_t page, const ConstView& a, const ConstView& b,
              Exact epsilon, std::vector<double>* pixels) {
  difference.samples += a.shape().size();
  if (fits_double(a.dtype()) && fits_double(b.dtype())) {
    add_samples(difference, page, a, b, static_cast<double>(epsilon), pixels);
  } else {
    add_samples(difference, page, a, b, epsilon, pixels);
  }
}

}  // namespace heddle::cli
