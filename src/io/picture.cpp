#include "io/picture.hpp"

#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "io/samples.hpp"

namespace heddle::io {
namespace {

View flipped(const View& pixels, std::size_t axis) {
  Strides strides = pixels.strides();
  strides[axis] = -strides[axis];
  const View last = pixels.slice(axis, pixels.shape()[axis] - 1, 1);
  return {last.location(), pixels.dtype(), pixels.shape(), strides};
}

// Copies in tiles, because walking down whole columns would miss the cache at every pixel.
View transposed(const View& pixels) {
  constexpr std::int64_t tile = 64;
  const Shape shape{pixels.shape()[1], pixels.shape()[0], pixels.shape()[2]};
  Strides strides = pixels.strides();
  std::swap(strides[0], strides[1]);
  View result = allocate(pixels.dtype(), shape);
  parallel_for(ceil_div(shape[0], tile), [&](std::int64_t band) {
    const std::int64_t y = band * tile;
    for (std::int64_t x = 0; x < shape[1]; x += tile) {
      copy_strided({std::min(tile, shape[0] - y), std::min(tile, shape[1] - x), shape[2]},
                   size_of(pixels.dtype()), pixels.data() + y * strides[0] + x * strides[1],
                   strides, result.data() + y * result.strides()[0] + x * result.strides()[1],
                   result.strides());
    }
  });
  return result;
}

View upright(View pixels, int orientation) {
  if (orientation < 2 || orientation > 8) return pixels;
  const auto is_any = [&](auto... values) { return ((orientation == values) || ...); };
  if (is_any(3, 4, 6, 7)) pixels = flipped(pixels, 0);
  if (is_any(2, 3, 7, 8)) pixels = flipped(pixels, 1);
  return orientation >= 5 ? transposed(pixels) : dense_copy(pixels);
}

// Some channels of an image. A single one loses its axis.
View channels_of(const View& pixels, std::int64_t first, std::int64_t count) {
  View part = pixels.slice(2, first, count);
  if (count != 1) return part;
  return {part.location(), part.dtype(), {part.shape()[0], part.shape()[1]}, part.strides()};
}

View with_channel_axis(const View& image) {
  const Shape& shape = image.shape();
  return {image.location(), image.dtype(), {shape[0], shape[1], shape[2]}, image.strides()};
}

View rescaled_alpha(const View& alpha, DType dtype) {
  if (alpha.dtype() == dtype) return alpha;
  const View wide = alpha.dtype() == DType::f64 ? dense_copy(alpha) : convert(alpha, DType::f64);
  const double from = full_scale(alpha.dtype());
  const double to = full_scale(dtype);
  for (double& value : elements<double>(wide)) value = value / from * to;
  return convert(wide, dtype);
}

}  // namespace

void PixelBudget::spend(std::int64_t height, std::int64_t width, std::int64_t channels) {
  constexpr std::int64_t max_pixels = 2'000'000'000;
  if (height <= 0 || width <= 0 || channels <= 0) {
    fail_input("the header gives a size of {} x {} pixels", width, height);
  }
  // Otherwise a header could ask for any amount of memory through its channel count.
  const std::int64_t weight = ceil_div(channels, 4);
  if (height > (max_pixels - spent_) / width / weight) {
    fail_input("a page of {} x {} pixels takes the file past the limit of {} megapixels", width,
               height, max_pixels / 1'000'000);
  }
  spent_ += height * width * weight;
}

bool profile_fits(std::span<const std::byte> profile, std::int64_t colours) {
  constexpr std::size_t header_size = 128;
  constexpr std::size_t space_offset = 16;
  if (profile.size() < header_size) return false;
  const std::string_view space{reinterpret_cast<const char*>(&profile[space_offset]), 4};
  return space == (colours < 3 ? "GRAY" : "RGB ");
}

Page to_page(Picture picture) {
  const View pixels = upright(picture.pixels, picture.orientation);
  const std::int64_t colours = pixels.shape()[2] - picture.has_alpha;
  Page page;
  page.samples = channels_of(pixels, 0, colours);
  if (picture.has_alpha) page.alpha = channels_of(pixels, colours, 1);
  if (profile_fits(picture.profile, colours)) page.profile = std::move(picture.profile);
  return page;
}

Picture to_picture(const Page& page) {
  const View& samples = page.samples;
  const Shape& shape = samples.shape();
  Picture picture{samples, page.alpha.has_value()};
  if (profile_fits(page.profile, shape[2])) picture.profile = page.profile;
  if (!page.alpha) {
    if (!samples.is_dense()) picture.pixels = dense_copy(samples);
    return picture;
  }
  if (shape.rank() < 2 || shape.rank() > 3 || page.alpha->shape() != Shape{shape[0], shape[1]}) {
    fail_input("an alpha of {} does not fit samples of {}", to_string(page.alpha->shape()),
               to_string(shape));
  }
  picture.pixels = allocate(samples.dtype(), {shape[0], shape[1], shape[2] + 1});
  copy_on_host(with_channel_axis(samples), picture.pixels.slice(2, 0, shape[2]));
  copy_on_host(rescaled_alpha(*page.alpha, samples.dtype()),
               channels_of(picture.pixels, shape[2], 1));
  return picture;
}

}  // namespace heddle::io
