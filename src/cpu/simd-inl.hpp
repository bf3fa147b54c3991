// What all SIMD kernels share. Compiled once per instruction set.
#if defined(HEDDLE_CPU_SIMD_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_SIMD_INL_HPP
#undef HEDDLE_CPU_SIMD_INL_HPP
#else
#define HEDDLE_CPU_SIMD_INL_HPP
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

// Arrays of vectors stay in registers only if every loop over them is unrolled and inlined.
#define UNROLL _Pragma("GCC unroll 16")
#define INLINED __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Full = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
inline constexpr std::int64_t lanes_of = hn::MaxLanes(Full<T>{});

/// One rounding on every instruction set. Highway's MulAdd rounds twice where there is no FMA.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  using T = hn::TFromV<V>;
  const Full<T> tag;
  T operands[3][lanes_of<T>];
  hn::StoreU(a, tag, operands[0]);
  hn::StoreU(b, tag, operands[1]);
  hn::StoreU(c, tag, operands[2]);
  for (int i = 0; i < lanes_of<T>; ++i) {
    operands[2][i] = std::fma(operands[0][i], operands[1][i], operands[2][i]);
  }
  return hn::LoadU(tag, operands[2]);
#endif
}

/// Stops GCC from repeating a load for each use, which halves the speed of unaligned loads.
template <class V>
HWY_INLINE V in_register(V v) {
#if HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(v.raw));
#endif
  return v;
}

/// The first lanes of a vector, 1 at least. No memory past them is touched.
template <class T>
class FirstLanes {
 public:
  using V = hn::Vec<Full<T>>;

  HWY_INLINE explicit FirstLanes(std::int64_t count)
      : mask_(hn::FirstN(Full<T>{}, count)), count_(count) {}

  /// The other lanes are 0.
  [[nodiscard]] HWY_INLINE V load(const T* in) const {
#if HWY_TARGET <= HWY_AVX2
    return hn::MaskedLoad(mask_, Full<T>{}, in);
#else
    T padded[lanes_of<T>] = {};
    std::copy_n(in, std::min(count_, lanes_of<T>), padded);
    return hn::LoadU(Full<T>{}, padded);
#endif
  }

  HWY_INLINE void store(V v, T* out) const {
#if HWY_TARGET <= HWY_AVX3
    hn::BlendedStore(v, mask_, Full<T>{}, out);
#else
    // AMD's masked stores are slower than this.
    if (count_ == lanes_of<T>) return hn::StoreU(v, Full<T>{}, out);
    store_pieces(Full<T>{}, v, out);
#endif
  }

 private:
  template <class Tag>
  HWY_INLINE void store_pieces(Tag /*tag*/, [[maybe_unused]] hn::Vec<Tag> v,
                               [[maybe_unused]] T* out) const {
    if constexpr (constexpr std::int64_t half = hn::MaxLanes(Tag{}) / 2; half > 0) {
#if HWY_TARGET != HWY_SCALAR
      const hn::Half<Tag> halved;
      auto rest = hn::LowerHalf(halved, v);
      if (count_ & half) {
        hn::StoreU(rest, halved, out);
        rest = hn::UpperHalf(halved, v);
        out += half;
      }
      store_pieces(halved, rest, out);
#endif
    }
  }

  hn::Mask<Full<T>> mask_;
  std::int64_t count_;
};

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
