#include "cpu/row_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/pixel_kernels-inl.hpp"
#include "cpu/window_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {
namespace {

template <class T>
constexpr LoadKernels from{convert<T>, mix<T>,
                           std::is_integral_v<T> ? converting_row_window<T> : nullptr};
template <class T>
constexpr StoreKernels to{window_kernel<T>, bundled<T>, sliding<T>, point<T>};

const RowKernels* kernels_for_target() {
  static const RowKernels kernels{hwy::TargetName(HWY_TARGET),
                                  block_rows,
                                  block_samples,
                                  longest_converting_window,
                                  {from<std::uint8_t>, from<std::uint16_t>, from<float>},
                                  {to<std::uint8_t>, to<std::uint16_t>, to<float>}};
  return &kernels;
}

}  // namespace
}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heddle::cpu {

HWY_EXPORT(kernels_for_target);

const RowKernels& row_kernels() { return *HWY_DYNAMIC_DISPATCH(kernels_for_target)(); }

}  // namespace heddle::cpu
#endif
