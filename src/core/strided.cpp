#include "core/strided.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/memory.hpp"
#include "core/os.hpp"
#include "core/parallel.hpp"

namespace heddle {
namespace {

struct Loop {
  std::int64_t count = 1;
  std::int64_t source_step = 0;
  std::int64_t target_step = 0;
};
using Loops = std::array<Loop, max_rank>;

// `Bytes` is a constant for the common short runs, so that memcpy becomes a move or two.
template <class Bytes>
void copy_runs(const Loops& loops, Bytes bytes, const std::byte* source, std::byte* target) {
  const auto [a, b, c, d] = loops;
  for (std::int64_t i = 0; i < a.count; ++i) {
    for (std::int64_t j = 0; j < b.count; ++j) {
      for (std::int64_t k = 0; k < c.count; ++k) {
        const auto* from = source + i * a.source_step + j * b.source_step + k * c.source_step;
        auto* to = target + i * a.target_step + j * b.target_step + k * c.target_step;
        for (std::int64_t l = 0; l < d.count; ++l) {
          std::memcpy(to + l * d.target_step, from + l * d.source_step, bytes);
        }
      }
    }
  }
}

template <std::size_t... Sizes>
bool copy_short_runs(const Loops& loops, std::size_t bytes, const std::byte* source,
                     std::byte* target) {
  return (
      (bytes == Sizes &&
       (copy_runs(loops, std::integral_constant<std::size_t, Sizes>{}, source, target), true)) ||
      ...);
}

}  // namespace

ByteRange byte_range(const ConstView& view) noexcept {
  if (view.shape().size() == 0) return {0, 0};
  ByteRange range{0, size_of(view.dtype())};
  for (std::size_t axis = 0; axis < view.shape().rank(); ++axis) {
    const std::int64_t reach = (view.shape()[axis] - 1) * view.strides()[axis];
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

bool may_overlap(const ConstView& a, const ConstView& b) noexcept {
  if (detail::address_of(a).buffer != detail::address_of(b).buffer) return false;
  const auto span_of = [](const ConstView& view) {
    const auto [begin, end] = byte_range(view);
    const std::intptr_t start = detail::address_of(view).start;
    return ByteRange{start + begin, start + end};
  };
  const ByteRange first = span_of(a);
  const ByteRange second = span_of(b);
  return std::max(first.begin, second.begin) < std::min(first.end, second.end);
}

bool may_overlap_itself(const ConstView& view) noexcept {
  if (view.is_dense()) return false;
  std::array<std::pair<std::int64_t, std::int64_t>, max_rank> axes;
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    axes[axis] = {std::abs(view.strides()[axis]), view.shape()[axis]};
  }
  std::ranges::sort(axes);
  std::int64_t covered = size_of(view.dtype());
  for (const auto& [stride, extent] : axes) {
    if (extent > 1 && stride < covered) return true;
    covered += (extent - 1) * stride;
  }
  return false;
}

void copy_strided(const Shape& shape, std::int64_t element_bytes, const std::byte* source,
                  const Strides& source_strides, std::byte* target, const Strides& target_strides) {
  if (shape.size() == 0) return;
  // Inner axes that are contiguous on both sides merge into one run; the rest become loops.
  Loops loops;
  std::size_t free_loops = max_rank;
  std::int64_t run = element_bytes;
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (free_loops == max_rank && source_strides[axis] == run && target_strides[axis] == run) {
      run *= shape[axis];
    } else {
      loops[--free_loops] = {shape[axis], source_strides[axis], target_strides[axis]};
    }
  }
  // A loop over a few channels is better outside the loop over the pixels.
  if (loops[3].count <= 4 && loops[2].count > loops[3].count) std::swap(loops[2], loops[3]);
  const auto bytes = static_cast<std::size_t>(run);
  if (!copy_short_runs<1, 2, 3, 4, 6, 8, 12, 16>(loops, bytes, source, target)) {
    copy_runs(loops, bytes, source, target);
  }
}

void copy_on_host(const ConstView& source, const View& target) {
  constexpr std::int64_t piece_bytes = 128 << 10;
  const Shape& shape = source.shape();
  const std::int64_t element_bytes = size_of(source.dtype());
  const std::int64_t pieces =
      std::min<std::int64_t>(ceil_div(source.bytes(), piece_bytes), thread_count());
  if (pieces <= 1) {
    copy_strided(shape, element_bytes, source.data(), source.strides(), target.data(),
                 target.strides());
    return;
  }
  std::size_t axis = 0;
  while (axis + 1 < shape.rank() && shape[axis] < pieces) ++axis;
  parallel_for(pieces, [&](std::int64_t piece) {
    const std::int64_t first = shape[axis] * piece / pieces;
    const std::int64_t count = shape[axis] * (piece + 1) / pieces - first;
    copy_strided(shape.with(axis, count), element_bytes,
                 source.data() + first * source.strides()[axis], source.strides(),
                 target.data() + first * target.strides()[axis], target.strides());
  });
}

void fault_in_apart(const View& output) {
  constexpr std::int64_t page = os::huge_page_bytes;
  if (output.bytes() < 16 * page || !output.is_dense()) return;
  std::byte* const first = output.data() + -reinterpret_cast<std::uintptr_t>(output.data()) % page;
  parallel_for(output.bytes() / page - 1, [=](std::int64_t i) { os::fault_in(first + i * page); });
}

View dense_copy(const ConstView& source) {
  View copy = allocate(source.dtype(), source.shape());
  copy_on_host(source, copy);
  return copy;
}

}  // namespace heddle
