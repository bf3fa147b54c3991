#include "cpu/scan_kernels.hpp"

#include <hwy/cache_control.h>

#include <bit>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scan_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {
namespace {

template <class T>
RunningSum<T> sum_of(const T* in, std::int64_t count) {
  RunningSum<T> sum;
  std::int64_t i = 0;
  if constexpr (std::is_floating_point_v<T>) {
    for (constexpr int lanes = 16, run = 16; i + lanes * run <= count;) {
      T parts[lanes] = {};
      for (int step = 0; step < run; ++step, i += lanes) {
        for (int lane = 0; lane < lanes; ++lane) parts[lane] += in[i + lane];
      }
      for (const T part : parts) sum.add(part);
    }
  }
  for (; i < count; ++i) sum.add(in[i]);
  return sum;
}

/// Moves the lanes up by `By`, and fills up with zeros.
template <int By, class V>
HWY_INLINE V moved_up(V v) {
  const Full<hn::TFromV<V>> tag;
  const hn::RebindToSigned<decltype(tag)> counting;
  const auto sources = hn::And(hn::Iota(counting, -By), hn::Set(counting, hn::MaxLanes(tag) - 1));
  return hn::IfThenZeroElse(hn::FirstN(tag, By),
                            hn::TableLookupLanes(v, hn::IndicesFromVec(tag, sources)));
}

template <int Summed = 1, class V>
HWY_INLINE V running_sums(V v) {
  if constexpr (Summed < lanes_of<hn::TFromV<V>>) {
    return running_sums<2 * Summed>(hn::Add(v, moved_up<Summed>(v)));
  } else {
    return v;
  }
}

template <class T>
void scan(const T* in, T* out, std::int64_t count, RunningSum<T> sum, ScanManner manner) {
  const Full<T> tag;
  using V = hn::Vec<Full<T>>;
  constexpr std::int64_t lanes = lanes_of<T>;
  // Sums within a vector wait for no earlier vector.
  const auto scanned = [&](V values) HWY_ATTR INLINED {
    const V within = running_sums(values);
    V result = manner.inclusive ? within : moved_up<1>(within);
    if constexpr (hwy::IsFloat<T>()) result = hn::Add(result, hn::Set(tag, sum.low));
    result = hn::Add(result, hn::Set(tag, sum.high));
    sum.add(hn::GetLane(hn::Reverse(tag, within)));
    return result;
  };
  const auto some = [&](std::int64_t at, std::int64_t number) HWY_ATTR INLINED {
    const FirstLanes<T> first{number};
    if (number > 0) first.store(scanned(first.load(in + at)), out + at);
  };
  std::int64_t i = manner.streamed
                       ? std::min<std::int64_t>(
                             -reinterpret_cast<std::uintptr_t>(out) / sizeof(T) % lanes, count)
                       : 0;
  some(0, i);
  for (; i + lanes <= count; i += lanes) {
    __builtin_prefetch(in + i + manner.ahead, 0, 2);
    const V result = scanned(hn::LoadU(tag, in + i));
    manner.streamed ? hn::Stream(result, tag, out + i) : hn::StoreU(result, tag, out + i);
  }
  some(i, count - i);
  if (manner.streamed) hwy::FlushStream();
}

template <class... T>
constexpr std::tuple kernels_of{ScanKernels<T>{sum_of<T>, scan<T>}...};

const auto* scan_kernels_for_target() {
  return &kernels_of<std::uint32_t, std::uint64_t, float, double>;
}

}  // namespace
}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heddle::cpu {

HWY_EXPORT(scan_kernels_for_target);

template <class T>
const ScanKernels<T>& scan_kernels() {
  return std::get<ScanKernels<T>>(*HWY_DYNAMIC_DISPATCH(scan_kernels_for_target)());
}
template const ScanKernels<std::uint32_t>& scan_kernels();
template const ScanKernels<std::uint64_t>& scan_kernels();
template const ScanKernels<float>& scan_kernels();
template const ScanKernels<double>& scan_kernels();

}  // namespace heddle::cpu
#endif
