#include "cpu/gemm_kernels.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/gemm_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/gemm_pack-inl.hpp"
#include "cpu/gemv-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {
namespace {

template <class T, class Tile = Tiles<T>>
constexpr GemmKernels<T> kernels_of{Tile::rows,
                                    Tile::columns,
                                    Tile::lanes / Tile::parts,
                                    Tile::template row_of_tiles<>,
                                    Dots<T>::run,
                                    Axpys<T>::template run<>,
                                    pack<T, Tile::columns>,
                                    pack<T, Tile::rows>};

const auto* gemm_kernels_for_target() {
  static constexpr std::tuple kernels{kernels_of<float>, kernels_of<double>,
                                      kernels_of<std::complex<float>>,
                                      kernels_of<std::complex<double>>};
  return &kernels;
}

}  // namespace
}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace heddle::cpu {

HWY_EXPORT(gemm_kernels_for_target);

template <class T>
const GemmKernels<T>& gemm_kernels() {
  return std::get<GemmKernels<T>>(*HWY_DYNAMIC_DISPATCH(gemm_kernels_for_target)());
}
template const GemmKernels<float>& gemm_kernels();
template const GemmKernels<double>& gemm_kernels();
template const GemmKernels<std::complex<float>>& gemm_kernels();
template const GemmKernels<std::complex<double>>& gemm_kernels();

}  // namespace heddle::cpu
#endif
