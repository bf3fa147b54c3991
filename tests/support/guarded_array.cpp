#include "support/guarded_array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/strided.hpp"

namespace heddle::test {
namespace {

constexpr std::int64_t guard_bytes = 256;
/// As f32 this is about -1.7e38, which no result hides, and which a NaN in the data cannot excuse.
constexpr std::uint8_t poison = 0xfe;

Strides strides_for(const Shape& shape, std::int64_t element, Layout layout, std::int64_t skew) {
  Strides strides = dense_strides(shape, element);
  switch (layout) {
    case Layout::dense: break;
    case Layout::aligned: strides[0] = round_up(strides[0] + 1, 16); break;
    case Layout::skewed: strides[0] = round_up(strides[0], 16) + 3 * skew; break;
    case Layout::upside_down: strides[0] = -strides[0]; break;
    case Layout::transposed: strides = {strides[1], shape[0] * strides[1], element}; break;
    case Layout::planar:
      strides = {shape[1] * element, element, shape[0] * shape[1] * element};
      break;
  }
  return strides;
}

}  // namespace

GuardedArray::GuardedArray(DType dtype, const Shape& shape, Layout layout,
                           const std::optional<Device>& device)
    : GuardedArray(dtype, shape,
                   strides_for(shape, size_of(dtype), layout, device ? size_of(dtype) : 1),
                   layout != Layout::skewed ? 0 : (device ? size_of(dtype) : 1), device) {}

GuardedArray::GuardedArray(DType dtype, const Shape& shape, const Strides& strides,
                           std::int64_t skew, const std::optional<Device>& device) {
  const auto [begin, end] = byte_range(ConstView{&poison, dtype, shape, strides});
  const Shape bytes{end - begin + 2 * guard_bytes};
  block_ = device ? allocate(*device, DType::u8, bytes) : allocate(DType::u8, bytes);
  const View poisoned = allocate(DType::u8, bytes);
  std::memset(poisoned.data(), poison, bytes[0]);
  copy_now(poisoned, block_);
  detail::Location location = block_.location();
  location.offset = guard_bytes - begin + skew;
  view_ = {location, dtype, shape, strides};
}

View GuardedArray::within(const View& block) const {
  return {block.data() + view_.location().offset, view_.dtype(), view_.shape(), view_.strides()};
}

View GuardedArray::block_on_host() const {
  View block = allocate(DType::u8, block_.shape());
  copy_now(block_, block);
  return block;
}

void GuardedArray::assign(const ConstView& samples) {
  const View block = block_on_host();
  copy_on_host(samples, within(block));
  copy_now(block, block_);
}

View GuardedArray::samples() const { return dense_copy(within(block_on_host())); }

bool GuardedArray::guards_intact() const {
  const View block = block_on_host();
  const std::vector<std::uint8_t> element(size_of(view_.dtype()), poison);
  copy_on_host(ConstView{element.data(), view_.dtype(), view_.shape(), Strides{}}, within(block));
  return std::ranges::count(block.data(), block.data() + block.bytes(), std::byte{poison}) ==
         block.bytes();
}

void copy_now(const ConstView& source, const View& target) {
  thread_local Queue queue{"auto", {.blocking = true}};
  copy(queue, source, target);
}

bool same_bits(const ConstView& a, const ConstView& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  if (std::memcmp(a.data(), b.data(), a.bytes()) == 0) return true;
  const auto* first = reinterpret_cast<const float*>(a.data());
  return a.dtype() == DType::f32 &&
         std::equal(first, first + a.shape().size(), reinterpret_cast<const float*>(b.data()),
                    [](float x, float y) {
                      return std::bit_cast<std::uint32_t>(x) == std::bit_cast<std::uint32_t>(y) ||
                             (std::isnan(x) && std::isnan(y));
                    });
}

}  // namespace heddle::test
