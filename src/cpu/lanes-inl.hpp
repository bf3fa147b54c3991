// Vectors of f32, and their way from and to the element types. Compiled once per instruction set.
#if defined(HEDDLE_CPU_LANES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_LANES_INL_HPP
#undef HEDDLE_CPU_LANES_INL_HPP
#else
#define HEDDLE_CPU_LANES_INL_HPP
#endif

#include <cstring>
#include <limits>

#include "cpu/row_kernels.hpp"
#include "cpu/simd-inl.hpp"

// Visits [0, count) in blocks. The last block overlaps the one before instead of running over.
#define FOR_EACH_BLOCK(x, count)                                         \
  for (std::int64_t x = 0, last_block = (count) - block_samples; x >= 0; \
       x = x < last_block ? std::min<std::int64_t>(x + block_samples, last_block) : -1)

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

using Floats = Full<float>;
using Ints = hn::RebindToSigned<Floats>;
using Vec = hn::Vec<Floats>;

inline constexpr Floats floats;
inline constexpr Ints ints;
inline constexpr std::int64_t lanes = hn::MaxLanes(floats);

/// So many vectors of f32 narrow to one of T.
template <class T>
inline constexpr int narrowing = 4 / sizeof(T);
inline constexpr int quad = narrowing<std::uint8_t>;
inline constexpr std::int64_t block_samples = quad * lanes;

template <class T>
HWY_INLINE Vec load(const T* in) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(floats, in);
  } else {
    return hn::ConvertTo(floats, hn::PromoteTo(ints, hn::LoadU(hn::Rebind<T, Floats>{}, in)));
  }
}

/// Rounds half to even. Anything that is to become 0 comes out as 0 or below.
template <class T>
HWY_INLINE hn::Vec<Ints> round_for(Vec v) {
  const Vec top = hn::Set(floats, std::numeric_limits<T>::max());
#if HWY_TARGET == HWY_AVX2
  // On x86 the minimum keeps a NaN in its second operand, and that converts to the lowest integer.
  return {_mm256_cvtps_epi32(_mm256_min_ps(top.raw, v.raw))};
#elif HWY_TARGET <= HWY_AVX3
  return {_mm512_cvtps_epi32(_mm512_min_ps(top.raw, v.raw))};
#else
  // Adding 2^23 rounds to a whole number, and leaves it in the low bits.
  const Vec shift = hn::Set(floats, 0x1p23F);
  const Vec clamped = hn::IfThenElseZero(hn::Gt(v, hn::Zero(floats)), hn::Min(v, top));
  return hn::Sub(hn::BitCast(ints, hn::Add(clamped, shift)), hn::BitCast(ints, shift));
#endif
}

/// Stores the vectors that narrow to one of T. On x86 it packs them directly, because Highway 1.0
/// narrows only one at a time.
template <class T>
HWY_INLINE void store_packed(const Vec* v, T* out) {
#if HWY_TARGET <= HWY_AVX2
  const hn::ScalableTag<T> full;
  using Packed = hn::Vec<decltype(full)>;
  const auto whole = [&](int i) HWY_ATTR INLINED { return round_for<T>(v[i]).raw; };
#endif
#if HWY_TARGET == HWY_AVX2
  if constexpr (sizeof(T) == 1) {
    const __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(whole(0), whole(1)),
                                              _mm256_packs_epi32(whole(2), whole(3)));
    hn::StoreU(
        Packed{_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))}, full,
        out);
  } else {
    hn::StoreU(Packed{_mm256_permute4x64_epi64(_mm256_packus_epi32(whole(0), whole(1)), 0xd8)},
               full, out);
  }
#elif HWY_TARGET <= HWY_AVX3
  if constexpr (sizeof(T) == 1) {
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    const __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(whole(0), whole(1)),
                                              _mm512_packs_epi32(whole(2), whole(3)));
    hn::StoreU(Packed{_mm512_permutexvar_epi32(order, bytes)}, full, out);
  } else {
    const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
    hn::StoreU(Packed{_mm512_permutexvar_epi64(order, _mm512_packus_epi32(whole(0), whole(1)))},
               full, out);
  }
#else
  const hn::Rebind<T, Floats> narrow;
  for (int i = 0; i < narrowing<T>; ++i) {
    hn::StoreU(hn::DemoteTo(narrow, round_for<T>(v[i])), narrow, out + i * lanes);
  }
#endif
}

template <class T, std::size_t Count>
HWY_INLINE void store_vectors(const Vec (&vectors)[Count], T* out) {
  UNROLL
  for (std::size_t i = 0; i < Count; i += narrowing<T>) {
    if constexpr (std::is_same_v<T, float>) {
      hn::StoreU(vectors[i], floats, out + i * lanes);
    } else {
      store_packed(vectors + i, out + i * lanes);
    }
  }
}

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
