#include "cpu/vector_kernels.hpp"

#include <hwy/cache_control.h>

#include <limits>
#include <tuple>

#include "ops/vector_op.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {
namespace {

constexpr int chains = 4;

template <class T, class Function>
HWY_INLINE void map_with(const T* x, const T* y, T* out, std::int64_t count, bool streamed,
                         const Function& function) {
  const Full<T> tag;
  constexpr std::int64_t lanes = lanes_of<T>;
  const auto some = [&](std::int64_t at, std::int64_t number) HWY_ATTR {
    const FirstLanes<T> first{number};
    if (number > 0) first.store(function(first.load(x + at), first.load(y + at)), out + at);
  };
  const auto at = [&](std::int64_t i)
                      HWY_ATTR { return function(hn::LoadU(tag, x + i), hn::LoadU(tag, y + i)); };
  std::int64_t i =
      std::min<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) / sizeof(T) % lanes, count);
  some(0, i);
  if (streamed) {
    for (; i + lanes <= count; i += lanes) hn::Stream(at(i), tag, out + i);
    hwy::FlushStream();
  }
  for (; i + chains * lanes <= count; i += chains * lanes) {
    // Loads that follow a store 4096 bytes away wait for it, so they all come first.
    hn::Vec<Full<T>> results[chains];
    UNROLL
    for (int c = 0; c < chains; ++c) results[c] = at(i + c * lanes);
    UNROLL
    for (int c = 0; c < chains; ++c) hn::Store(results[c], tag, out + i + c * lanes);
  }
  for (; i < count; i += lanes) some(i, std::min(lanes, count - i));
}

template <class T>
void map(Elementwise kind, T alpha, const T* x, const T* y, T* out, std::int64_t count,
         bool streamed) {
  using V = hn::Vec<Full<T>>;
  const V factor =
      hn::Set(Full<T>{}, kind == Elementwise::axpy ? alpha : (kind == Elementwise::sub ? -1 : 1));
  if (kind == Elementwise::mul)
    return map_with(x, y, out, count, streamed, [](V a, V b) HWY_ATTR { return hn::Mul(a, b); });
  if (kind == Elementwise::sub) std::swap(x, y);
  map_with(x, y, out, count, streamed, [=](V a, V b) HWY_ATTR { return fused(factor, a, b); });
}

/// `add(sum, x, y)` gives a sum with one more term.
template <class T, class Add>
HWY_INLINE long double sum_with(const T* x, const T* y, std::int64_t count, const Add& add) {
  const Full<T> tag;
  using V = hn::Vec<Full<T>>;
  constexpr std::int64_t lanes = lanes_of<T>;
  V high = hn::Zero(tag);
  V low = high;
  for (std::int64_t i = 0; i < count;) {
    V sums[chains] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    const std::int64_t end = std::min(count, i + longest_plain_sum * chains * lanes);
    for (; i + chains * lanes <= end; i += chains * lanes) {
      UNROLL
      for (int c = 0; c < chains; ++c)
        sums[c] =
            add(sums[c], hn::LoadU(tag, x + i + c * lanes), hn::LoadU(tag, y + i + c * lanes));
    }
    for (; i < end; i += lanes) {
      const FirstLanes<T> first{std::min(lanes, end - i)};
      sums[0] = add(sums[0], first.load(x + i), first.load(y + i));
    }
    // Knuth's two-sum.
    const V part = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    const V total = hn::Add(high, part);
    const V taken = hn::Sub(total, high);
    low = hn::Add(low, hn::Add(hn::Sub(high, hn::Sub(total, taken)), hn::Sub(part, taken)));
    high = total;
  }
  T highs[lanes];
  hn::StoreU(high, tag, highs);
  // The x87 unit takes a hundred cycles for each infinity or NaN, so f32 stays clear of it.
  std::conditional_t<sizeof(T) == 4, double, long double> sum = 0;
  for (const T value : highs) sum += value;
  return std::isfinite(sum) ? sum + hn::GetLane(hn::SumOfLanes(tag, low)) : sum;
}

/// The least of the elements, each with its sign flipped if `sign` is -0.
template <class T>
T least(const T* x, std::int64_t count, T sign) {
  const Full<T> tag;
  using V = hn::Vec<Full<T>>;
  constexpr std::int64_t lanes = lanes_of<T>;
  const V flip = hn::Set(tag, sign);
  V lows[chains];
  std::fill_n(lows, chains, hn::Set(tag, std::numeric_limits<T>::infinity()));
  V signs = hn::Zero(tag);
  auto nan = hn::FirstN(tag, 0);
  const auto take = [&](V& low, V raw) HWY_ATTR {
    const V value = hn::Xor(raw, flip);
    low = hn::Min(low, value);
    signs = hn::Or(signs, value);
    nan = hn::Or(nan, hn::IsNaN(value));
  };
  std::int64_t i = 0;
  for (; i + chains * lanes <= count; i += chains * lanes) {
    UNROLL
    for (int c = 0; c < chains; ++c) take(lows[c], hn::LoadU(tag, x + i + c * lanes));
  }
  for (; i + lanes <= count; i += lanes) take(lows[0], hn::LoadU(tag, x + i));
  for (; i < count; ++i) take(lows[1], hn::Set(tag, x[i]));
  if (!hn::AllFalse(tag, nan)) return std::numeric_limits<T>::quiet_NaN();
  const V low = hn::Min(hn::Min(lows[0], lows[1]), hn::Min(lows[2], lows[3]));
  // The least is negative exactly if any is, which also puts -0 below +0.
  const bool negative =
      !hn::AllFalse(tag, hn::Lt(hn::CopySign(hn::Set(tag, 1), signs), hn::Zero(tag)));
  return std::copysign(hn::GetLane(hn::MinOfLanes(tag, low)), negative ? T{-1} : T{1});
}

template <class T>
long double reduce(Reduction kind, T scale, const T* x, const T* y, std::int64_t count) {
  using V = hn::Vec<Full<T>>;
  if (kind == Reduction::min) return least<T>(x, count, 0);
  if (kind == Reduction::max) return -least<T>(x, count, -T{0});
  if (kind == Reduction::sum)
    return sum_with(x, x, count, [](V sum, V a, V /*b*/) HWY_ATTR { return hn::Add(sum, a); });
  if (kind == Reduction::dot)
    return sum_with(x, y, count, [](V sum, V a, V b) HWY_ATTR { return hn::MulAdd(a, b, sum); });
  const V factor = hn::Set(Full<T>{}, scale);
  return sum_with(x, x, count, [=](V sum, V a, V /*b*/) HWY_ATTR {
    const V scaled = hn::Mul(a, factor);
    return hn::MulAdd(scaled, scaled, sum);
  });
}

template <class T>
double spin(std::int64_t rounds) {
  const Full<T> tag;
  constexpr int count = 12;
  hn::Vec<Full<T>> sums[count];
  for (int i = 0; i < count; ++i) sums[i] = hn::Set(tag, i);
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, hn::Set(tag, T{0.75}), hn::Set(tag, T{0.5}));
  }
  for (int i = 1; i < count; ++i) sums[0] = hn::Add(sums[0], sums[i]);
  // The test keeps the loop from being dropped.
  return hn::GetLane(sums[0]) > 0 ? static_cast<double>(rounds * count * lanes_of<T>) : 0;
}

const auto* vector_kernels_for_target() {
  static const std::tuple kernels{VectorKernels<float>{map<float>, reduce<float>, spin<float>},
                                  VectorKernels<double>{map<double>, reduce<double>, spin<double>}};
  return &kernels;
}

}  // namespace
}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heddle::cpu {

HWY_EXPORT(vector_kernels_for_target);

template <class T>
const VectorKernels<T>& vector_kernels() {
  return std::get<VectorKernels<T>>(*HWY_DYNAMIC_DISPATCH(vector_kernels_for_target)());
}
template const VectorKernels<float>& vector_kernels();
template const VectorKernels<double>& vector_kernels();

}  // namespace heddle::cpu
#endif
