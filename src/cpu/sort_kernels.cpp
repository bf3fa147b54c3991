#include "cpu/sort_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "core/arithmetic.hpp"
#include "cpu/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sort_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/sort_bins-inl.hpp"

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

template <class Key, bool Floating>
void digits(const Key* keys, std::int64_t count, DigitRule rule, std::uint16_t* digits) {
  const auto rank = [&](std::int64_t i) HWY_ATTR { return rule.order.rank<Floating>(keys[i]); };
  if (rule.low_bits == 0) {
    for (std::int64_t i = 0; i < count; ++i) digits[i] = rank(i) >> rule.shift & rule.mask;
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    const Key size = (rank(i) ^ static_cast<Key>(rule.mirror)) & static_cast<Key>(rule.low_bits);
    // A cleared bit stops any carry, so that a thread's rounding mode cannot change the digit.
    const Key kept = (size & ~(size >> 16)) >> 1 | 1;
    const auto number = static_cast<double>(static_cast<hwy::MakeSigned<Key>>(kept));
    const auto logarithm = std::bit_cast<std::uint64_t>(number) - std::bit_cast<std::uint64_t>(1.0);
    digits[i] = (logarithm >> rule.shift ^ rule.mirror) & rule.mask;
  }
}

template <class Key, bool Floating>
bool tags(const Key* keys, std::int64_t count, KeyOrder order, int index_bits,
          std::uint32_t* tags) {
  Key least = ~Key{0};
  Key most = 0;
  Key varying = 0;
  const Key first = order.rank<Floating>(keys[0]);
  for (std::int64_t i = 0; i < count; ++i) {
    const Key rank = order.rank<Floating>(keys[i]);
    least = std::min(least, rank);
    most = std::max(most, rank);
    varying |= rank ^ first;
  }
  const int dropped = std::max<int>(std::bit_width(most - least) + index_bits, 32) - 32;
  for (std::int32_t i = 0; i < static_cast<std::int32_t>(count); ++i) {
    const Key place = (order.rank<Floating>(keys[i]) - least) >> dropped;
    tags[i] = static_cast<std::uint32_t>(place) << index_bits | i;
  }
  return std::countr_zero(varying) >= dropped;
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
bool are_alike(const T* keys, std::int64_t count) {
  using Bits = hwy::MakeUnsigned<T>;
  Bits differing = 0;
#pragma GCC unroll 4
  for (std::int64_t i = 1; i < count; ++i)
    differing |= std::bit_cast<Bits>(keys[i]) ^ std::bit_cast<Bits>(keys[0]);
  return differing == 0;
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
std::int64_t partition(T* keys, std::int64_t count, T limit, bool descending) {
  const Full<T> tag;
  const auto limits = hn::Set(tag, limit);
  const auto turned = hn::FirstN(tag, descending ? lanes_of<T> : 0);
  constexpr std::int64_t block = 256;
  // Keys are written before `front` and from `back` on. Those set aside make the room for that.
  T aside[3 * block];
  const std::int64_t held = count < 2 * block ? count : 2 * block + count % block;
  std::copy_n(keys, held, aside);
  T* front = keys;
  T* back = keys + count;
  for (T *unread = keys + held, *unread_end = back; unread < unread_end;) {
    const bool from_front = back - unread_end >= block;
    const T* const source =
        from_front ? std::exchange(unread, unread + block) : unread_end -= block;
    T late[block];
    T* late_end = late;
    for (std::int64_t i = 0; i < block; i += lanes_of<T>) {
      const auto some = hn::LoadU(tag, source + i);
      const auto early = hn::Xor(hn::Lt(some, limits), turned);
      const auto early_count = static_cast<std::int64_t>(hn::CountTrue(tag, early));
      compress_to(std::exchange(front, front + early_count), some, early);
      compress_to(std::exchange(late_end, late_end + lanes_of<T> - early_count), some,
                  hn::Not(early));
    }
    back = std::copy_backward(late, late_end, back);
  }
  for (std::int64_t i = 0; i < held; ++i)
    *((aside[i] < limit) != descending ? front++ : --back) = aside[i];
  return front - keys;
}

template <class T>
void swap_mirrored(T* front, T* end, std::int64_t count) {
  const Full<T> tag;
  for (; count >= lanes_of<T>; count -= lanes_of<T>, front += lanes_of<T>) {
    end -= lanes_of<T>;
    const auto early = hn::Reverse(tag, hn::LoadU(tag, front));
    hn::StoreU(hn::Reverse(tag, hn::LoadU(tag, end)), tag, front);
    hn::StoreU(early, tag, end);
  }
  std::swap_ranges(front, front + std::max<std::int64_t>(count, 0), std::reverse_iterator{end});
}

template <class T, class Key = hwy::MakeUnsigned<T>, bool Floating = hwy::IsFloat<T>()>
constexpr SortKernels<T> kernels_of{
    survey<Key, Floating>, digits<Key, Floating>, tags<Key, Floating>, Bins<T>::sort,
    holds_special<T>,      partition<T>,          swap_mirrored<T>,    are_alike<T>};

const auto* sort_kernels_for_target() {
  static constexpr std::tuple kernels{kernels_of<std::uint32_t>, kernels_of<std::int32_t>,
                                      kernels_of<float>,         kernels_of<std::uint64_t>,
                                      kernels_of<std::int64_t>,  kernels_of<double>};
  return &kernels;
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
