// heddle compare
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "console.hpp"
#include "difference.hpp"
#include "heddle/files.hpp"
#include "io/picture.hpp"
#include "json.hpp"
#include "outputs.hpp"

namespace heddle::cli {
namespace {

View read_raw(const std::filesystem::path& file, DType type) {
  const View file_bytes = io::naming_the_file(file, [&] { return io::read_bytes(file); });
  const std::int64_t bytes = file_bytes.bytes();
  if (bytes % size_of(type) != 0) {
    fail_input("{}: {} bytes are no whole number of {} elements", file.string(), bytes,
               name_of(type));
  }
  return {file_bytes.location(), type, {bytes / size_of(type)}, {size_of(type)}};
}

// Dense, with alpha as the last channel, which is how an array file holds it.
View all_channels(const Page& page) { return io::to_picture(page).pixels; }

/// A complex number counts as two channels.
View as_parts(const View& numbers) {
  const DType part = numbers.dtype() == DType::c64 ? DType::f32 : DType::f64;
  const View complex = convert(numbers, part == DType::f32 ? DType::c64 : DType::c128);
  std::vector extents(numbers.shape().extents().begin(), numbers.shape().extents().end());
  extents.push_back(2);
  return {complex.location(), part, Shape{extents}, dense_strides(Shape{extents}, size_of(part))};
}

std::vector<View> read_pages(const std::filesystem::path& file, std::optional<DType> raw) {
  if (raw) return {read_raw(file, *raw)};
  std::vector<View> pages;
  for (const Page& page : read_file(file)) pages.push_back(all_channels(page));
  return pages;
}

void require_same_shapes(const CompareOptions& options, const std::vector<View>& a,
                         const std::vector<View>& b) {
  if (a.size() != b.size()) {
    fail_input("{} has {}, but {} has {}", options.a.string(), count_of(a.size(), "page"),
               options.b.string(), b.size());
  }
  for (std::size_t page = 0; page < a.size(); ++page) {
    const Shape& left = a[page].shape();
    const Shape& right = b[page].shape();
    for (std::size_t axis = 0; axis < max_rank; ++axis) {
      if (left[axis] == right[axis]) continue;
      fail_input("{}{} is {}, but {} is {}", a.size() > 1 ? fmt::format("page {}: ", page + 1) : "",
                 options.a.string(), to_string(left), options.b.string(), to_string(right));
    }
  }
}

// Even the least difference must stand out from black.
Page draw_distances(const std::vector<double>& distances, const Shape& shape) {
  double largest = 0;
  for (const double distance : distances) {
    if (std::isfinite(distance)) largest = std::max(largest, distance);
  }
  const View picture =
      allocate(DType::u8, shape.rank() == 1 ? Shape{1, shape[0]} : Shape{shape[0], shape[1]});
  std::ranges::transform(distances, picture.data(), [largest](double distance) {
    if (distance == 0) return std::byte{0};
    return static_cast<std::byte>(
        distance >= largest ? 255 : std::lround(64 + 191 * (distance / largest)));
  });
  return {picture, {}, {}};
}

void check_options(const CompareOptions& options) {
  if (!(options.epsilon >= 0)) fail_input("--epsilon must be 0 or more");
  if (!(options.fraction >= 0 && options.fraction <= 1))
    fail_input("--fraction must be from 0 to 1");
  if (!options.diff) return;
  require_place_for(*options.diff);
  require_format_for(*options.diff, DType::u8);
  Claims claims;
  claims.add(options.a, "the first input");
  claims.add(options.b, "the second input");
  claims.add_output(*options.diff, "the picture of the differences");
}

void print_difference(const Difference& difference, bool passed, bool has_pages, Exact epsilon) {
  fmt::print("{}: {} of {} differ{}\n", passed ? "passed" : "FAILED", difference.differing,
             count_of(difference.samples, "sample"),
             epsilon > 0 ? " by more than " + format_number(epsilon) : "");
  if (!difference.largest) return;
  const Sample& sample = *difference.largest;
  fmt::print("largest difference: {} at [{}]{}, {} against {}\n", format_number(sample.distance),
             fmt::join(sample.index, ", "),
             has_pages ? fmt::format(" of page {}", sample.page + 1) : "", format_number(sample.a),
             format_number(sample.b));
}

}  // namespace

Status run(const CompareOptions& options) {
  check_options(options);
  std::vector<View> a = read_pages(options.a, options.raw);
  std::vector<View> b = read_pages(options.b, options.raw);
  require_same_shapes(options, a, b);
  if (is_complex(a.front().dtype()) || is_complex(b.front().dtype())) {
    const Shape shape = a.front().shape();
    for (View* numbers : {&a.front(), &b.front()}) *numbers = as_parts(numbers->reshape(shape));
  }

  Difference difference;
  std::vector<Page> pictures;
  for (std::size_t page = 0; page < a.size(); ++page) {
    const Shape& shape = a[page].shape();
    std::vector<double> distances(options.diff ? shape[0] * shape[1] : 0);
    add_page(difference, page, a[page], b[page], options.epsilon,
             options.diff ? &distances : nullptr);
    if (options.diff) pictures.push_back(draw_distances(distances, shape));
  }
  if (options.diff) write_file(*options.diff, pictures);

  const bool passed = share_of_differing(difference) <= options.fraction;
  if (options.json) {
    fmt::print("{}", to_json(difference, passed));
  } else {
    print_difference(difference, passed, a.size() > 1, options.epsilon);
  }
  return passed ? Status::done : Status::results_differ;
}

}  // namespace heddle::cli
