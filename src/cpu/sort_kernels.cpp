#include "cpu/sort_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sort_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {
namespace {

template <class Key, bool Floating>
Survey<Key> survey(const Key* keys, std::int64_t count, KeyOrder order) {
  Key varying = 0;
  Key rises = 0;
  Key ties = 0;
  for (std::int64_t i = 1; i < count; ++i) {
    const Key before = order.rank<Floating>(keys[i - 1]);
    const Key after = order.rank<Floating>(keys[i]);
    varying |= before ^ after;
    rises += before < after;
    ties += before == after;
  }
  return {varying, rises > 0, rises + ties + 1 < static_cast<Key>(count), ties > 0};
}

template <class T>
bool holds_special(const T* keys, std::int64_t count) {
  using Bits = hwy::MakeUnsigned<T>;
  Bits special = 0;
  for (std::int64_t i = 0; hwy::IsFloat<T>() && i < count; ++i) {
    const auto bits = std::bit_cast<Bits>(keys[i]);
    constexpr auto infinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    special |=
        ((bits & infinity) == infinity) | (bits == std::bit_cast<Bits>(static_cast<T>(-0.0)));
  }
  return special != 0;
}

template <class T>
std::int64_t count_below(const T* keys, std::int64_t count, T limit) {
  const Full<T> tag;
  std::int64_t below = 0;
  std::int64_t i = 0;
  for (; i + lanes_of<T> <= count; i += lanes_of<T>)
    below += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, keys + i), hn::Set(tag, limit)));
  for (; i < count; ++i) below += keys[i] < limit;
  return below;
}

#if HWY_TARGET == HWY_AVX2
/// For each mask, the numbers of the lanes in it.
template <class Index, int Lanes>
constexpr auto chosen_lanes = [] {
  std::array<std::array<Index, Lanes>, 1 << Lanes> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned left = mask, at = 0; left != 0; left &= left - 1)
      table[mask][at++] = std::countr_zero(left);
  }
  return table;
}();
#endif

/// Without AVX-512, Highway 1.0's own copies its whole table on each call under GCC.
template <class T>
HWY_INLINE void compress_to(T* target, hn::Vec<Full<T>> keys, hn::Mask<Full<T>> wanted) {
  const Full<T> tag;
#if HWY_TARGET == HWY_AVX2
  std::uint8_t mask[8];
  hn::StoreMaskBits(tag, wanted, mask);
  const auto& lanes = chosen_lanes<hwy::MakeSigned<T>, lanes_of<T>>[mask[0]];
  hn::StoreU(hn::TableLookupLanes(keys, hn::SetTableIndices(tag, lanes.data())), tag, target);
#else
  hn::CompressStore(keys, wanted, tag, target);
#endif
}

template <class T>
void take(const T* keys, std::int64_t count, T low, const T* high, T* taken) {
  const Full<T> tag;
  const auto from = hn::Set(tag, low);
  const auto limit = hn::Set(tag, high ? *high : low);
  const auto is_open = hn::FirstN(tag, high ? 0 : lanes_of<T>);
  // A store writes a whole vector, which at the end of `taken` would be another thread's.
  constexpr std::int64_t block = 512;
  T held[block];
  std::int64_t i = 0;
  for (; i + block <= count; i += block) {
    T* end = held;
    for (std::int64_t j = 0; j < block; j += lanes_of<T>) {
      const auto some = hn::LoadU(tag, keys + i + j);
      const auto wanted = hn::AndNot(hn::Lt(some, from), hn::Or(is_open, hn::Lt(some, limit)));
      compress_to(end, some, wanted);
      end += hn::CountTrue(tag, wanted);
    }
    taken = std::copy(held, end, taken);
  }
  for (; i < count; ++i) {
    if (keys[i] >= low && (!high || keys[i] < *high)) *taken++ = keys[i];
  }
}

template <class... T>
constexpr std::tuple kernels_of{SortKernels<T>{survey<hwy::MakeUnsigned<T>, hwy::IsFloat<T>()>,
                                               holds_special<T>, count_below<T>, take<T>}...};

const auto* sort_kernels_for_target() {
  return &kernels_of<std::uint32_t, std::int32_t, float, std::uint64_t, std::int64_t, double>;
}

}  // namespace
}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heddle::cpu {

HWY_EXPORT(sort_kernels_for_target);

template <class T>
const SortKernels<T>& sort_kernels() {
  return std::get<SortKernels<T>>(*HWY_DYNAMIC_DISPATCH(sort_kernels_for_target)());
}
template const SortKernels<std::uint32_t>& sort_kernels();
template const SortKernels<std::int32_t>& sort_kernels();
template const SortKernels<float>& sort_kernels();
template const SortKernels<std::uint64_t>& sort_kernels();
template const SortKernels<std::int64_t>& sort_kernels();
template const SortKernels<double>& sort_kernels();

}  // namespace heddle::cpu
#endif
