#include "cpu/row_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_kernels.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include "cpu/lanes-inl.hpp"

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define UNROLL _Pragma("GCC unroll 16")

// Visits [0, count) in blocks. The last block overlaps the one before instead of running over.
#define FOR_EACH_BLOCK(x, count, block)                          \
  for (std::int64_t x = 0, last_##x = (count) - (block); x >= 0; \
       x = x < last_##x ? std::min<std::int64_t>(x + (block), last_##x) : -1)

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {
namespace {

// As many sums as hide the latency of FMA and leave registers for the operands.
constexpr int block_rows = HWY_TARGET == HWY_AVX2 ? 3 : 4;
constexpr int row_vectors = std::min<int>(8, block_samples / lanes);

template <class T>
void convert(const std::byte* bytes, float* out, std::int64_t count) {
  const auto* in = reinterpret_cast<const T*>(bytes);
  if (count >= quad * lanes) {
    FOR_EACH_BLOCK(x, count, quad * lanes) {
      UNROLL
      for (int i = 0; i < quad; ++i) {
        hn::StoreU(load(in + x + i * lanes), floats, out + x + i * lanes);
      }
    }
    return;
  }
  for (std::int64_t x = 0; x < count; ++x) {
    T sample;
    std::memcpy(&sample, bytes + x * sizeof(T), sizeof(T));
    out[x] = sample;
  }
}

/// Mixes as many pixels as one full vector of T has lanes.
template <class T, int Channels>
HWY_INLINE void mix_block(const Vec* weights, const T* in, float* out) {
  constexpr std::int64_t pixels = lanes == 1 ? 1 : lanes * sizeof(float) / sizeof(T);
  const hn::CappedTag<T, pixels> tag;
  hn::Vec<decltype(tag)> split[max_channels];
  if constexpr (Channels == 1) split[0] = hn::LoadU(tag, in);
  if constexpr (Channels == 2) hn::LoadInterleaved2(tag, in, split[0], split[1]);
  if constexpr (Channels == 3) hn::LoadInterleaved3(tag, in, split[0], split[1], split[2]);
  if constexpr (Channels == 4)
    hn::LoadInterleaved4(tag, in, split[0], split[1], split[2], split[3]);
  HWY_ALIGN T planes[Channels][pixels];
  UNROLL
  for (int c = 0; c < Channels; ++c) hn::Store(split[c], tag, planes[c]);
  UNROLL
  for (int x = 0; x < pixels; x += lanes) {
    Vec sum = hn::Zero(floats);
    UNROLL
    for (int c = 0; c < Channels; ++c) sum = fused(weights[c], load(planes[c] + x), sum);
    hn::StoreU(sum, floats, out + x);
  }
}

template <class T, int Channels>
void mix_channels(const PointStep& step, const std::byte* bytes, float* out, std::int64_t pixels) {
  constexpr std::int64_t block = lanes == 1 ? 1 : lanes * sizeof(float) / sizeof(T);
  Vec weights[Channels];
  UNROLL
  for (int c = 0; c < Channels; ++c) weights[c] = hn::Set(floats, step.values[c]);
  const auto* in = reinterpret_cast<const T*>(bytes);
  std::int64_t x = 0;
  for (; x + block <= pixels; x += block)
    mix_block<T, Channels>(weights, in + x * Channels, out + x);
  const std::size_t left = static_cast<std::size_t>(pixels) % block;
  if (left == 0) return;
  T rest[block * Channels] = {};
  float mixed[block];
  std::memcpy(rest, in + x * Channels, left * Channels * sizeof(T));
  mix_block<T, Channels>(weights, rest, mixed);
  std::copy_n(mixed, left, out + x);
}

template <class T>
void mix(const PointStep& step, const std::byte* in, float* out, std::int64_t pixels) {
  static constexpr decltype(LoadKernels::mix) by_channels[] = {
      mix_channels<T, 1>, mix_channels<T, 2>, mix_channels<T, 3>, mix_channels<T, 4>};
  by_channels[step.channels - 1](step, in, out, pixels);
}

/// `source(i)` is the row that tap i reads.
template <class T, class Source>
HWY_INLINE void sum_taps(const Source& source, const float* weights, int taps, T* out,
                         std::int64_t count) {
  FOR_EACH_BLOCK(x, count, row_vectors * lanes) {
    Vec sums[row_vectors];
    UNROLL
    for (Vec& sum : sums) sum = hn::Zero(floats);
    for (int tap = 0; tap < taps; ++tap) {
      const float* in = source(tap) + x;
      const Vec weight = hn::Set(floats, weights[tap]);
      UNROLL
      for (int i = 0; i < row_vectors; ++i) {
        sums[i] = fused(weight, load(in + i * lanes), sums[i]);
      }
    }
    UNROLL
    for (int i = 0; i < row_vectors; i += quad) store_quad(sums + i, out + x + i * lanes);
  }
}

template <class T>
void weighted_sum(const float* const* sources, const float* weights, int taps, std::byte* out,
                  std::int64_t count) {
  sum_taps([=](int tap) { return sources[tap]; }, weights, taps, reinterpret_cast<T*>(out), count);
}

void along_row(const float* in, const Window& window, float* out, std::int64_t count) {
  const std::int64_t step = window.step;
  sum_taps([=](int tap) { return in + tap * step; }, window.weights, window.width, out, count);
}

using Block = Vec[block_rows][quad];

/// Adds one input row to the output rows First to Last, so that each load serves several sums.
/// `weights` is the window's row for output row First; each later one takes the row before.
template <int First, int Last>
HWY_INLINE void add_row(Block& sums, const float* in, const float* weights, std::int64_t width,
                        std::int64_t step) {
  const float* const end = weights + width;
  do {
    Vec factors[block_rows];
    UNROLL
    for (int r = First; r <= Last; ++r) {
      factors[r] = hn::Set(floats, weights[(First - r) * width]);
    }
    UNROLL
    for (int i = 0; i < quad; ++i) {
      const Vec samples = in_register(load(in + i * lanes));
      UNROLL
      for (int r = First; r <= Last; ++r) sums[r][i] = fused(factors[r], samples, sums[r][i]);
    }
    in += step;
  } while (++weights != end);
}

/// `Width` is the window's width, or 0 if that is only known at run time.
template <class T, int Width>
void window_of_width(const float* const* rows, const Window& window, std::byte* const* out,
                     std::int64_t count) {
  const std::int64_t width = Width > 0 ? Width : window.width;
  const std::int64_t height = window.height;
  const std::int64_t step = window.step;
  const float* const weights = window.weights;
  const float* const last_weights = weights + (height - 1) * width;
  constexpr int last = block_rows - 1;
  FOR_EACH_BLOCK(x, count, quad * lanes) {
    Block sums;
    UNROLL
    for (auto& row : sums) {
      UNROLL
      for (Vec& sum : row) sum = hn::Zero(floats);
    }
    // The first and last few input rows reach only some of the output rows.
    add_row<0, 0>(sums, rows[0] + x, weights, width, step);
    add_row<0, 1>(sums, rows[1] + x, weights + width, width, step);
    if constexpr (last > 2) add_row<0, 2>(sums, rows[2] + x, weights + 2 * width, width, step);
    for (std::int64_t i = last; i < height; ++i) {
      add_row<0, last>(sums, rows[i] + x, weights + i * width, width, step);
    }
    add_row<1, last>(sums, rows[height] + x, last_weights, width, step);
    add_row<2, last>(sums, rows[height + 1] + x, last_weights, width, step);
    if constexpr (last > 2) add_row<3, last>(sums, rows[height + 2] + x, last_weights, width, step);
    UNROLL
    for (int r = 0; r < block_rows; ++r) store_quad(sums[r], reinterpret_cast<T*>(out[r]) + x);
  }
}

template <class T>
void window(const float* const* rows, const Window& window, std::byte* const* out,
            std::int64_t count) {
  (window.width == 1 ? window_of_width<T, 1> : window_of_width<T, 0>)(rows, window, out, count);
}

template <class T>
void gradient(const float* const* rows, int step, std::byte* out, std::int64_t count) {
  const float* const in[3] = {rows[0], rows[1], rows[2]};
  const Vec two = hn::Set(floats, 2);
  FOR_EACH_BLOCK(x, count, quad * lanes) {
    Vec lengths[quad];
    UNROLL
    for (int i = 0; i < quad; ++i) {
      Vec differences[3];
      Vec smoothed[3];
      UNROLL
      for (int r = 0; r < 3; ++r) {
        const float* at = in[r] + x + i * lanes;
        const Vec left = in_register(load(at));
        const Vec right = in_register(load(at + step + step));
        differences[r] = hn::Sub(right, left);
        smoothed[r] = hn::Add(fused(two, load(at + step), left), right);
      }
      const Vec gx = hn::Add(fused(two, differences[1], differences[0]), differences[2]);
      const Vec gy = hn::Sub(smoothed[2], smoothed[0]);
      lengths[i] = hn::Sqrt(fused(gx, gx, hn::Mul(gy, gy)));
    }
    store_quad(lengths, reinterpret_cast<T*>(out) + x);
  }
}

template <class T, class Function>
HWY_INLINE void map(const float* in, std::byte* out, std::int64_t count, const Function& function) {
  FOR_EACH_BLOCK(x, count, quad * lanes) {
    Vec results[quad];
    UNROLL
    for (int i = 0; i < quad; ++i) results[i] = function(load(in + x + i * lanes));
    store_quad(results, reinterpret_cast<T*>(out) + x);
  }
}

template <class T>
void point(const PointStep* step, const float* in, std::byte* out, std::int64_t count) {
  if (!step) return map<T>(in, out, count, [](Vec v) HWY_ATTR { return v; });
  const Vec first = hn::Set(floats, step->values[0]);
  const Vec second = hn::Set(floats, step->values[1]);
  if (step->kind == PointStep::Kind::threshold) {
    map<T>(in, out, count, [=](Vec v) HWY_ATTR { return hn::IfThenZeroElse(hn::Lt(v, first), v); });
  } else if (step->kind == PointStep::Kind::binarize) {
    map<T>(in, out, count,
           [=](Vec v) HWY_ATTR { return hn::IfThenZeroElse(hn::Lt(v, first), second); });
  } else if (step->kind == PointStep::Kind::scale) {
    map<T>(in, out, count, [=](Vec v) HWY_ATTR { return fused(first, v, second); });
  } else {
    map<T>(in, out, count, [](Vec v) HWY_ATTR { return hn::Abs(v); });
  }
}

template <class T>
constexpr LoadKernels from{convert<T>, mix<T>};
template <class T>
constexpr StoreKernels to{weighted_sum<T>, window<T>, gradient<T>, point<T>};

const RowKernels* kernels_for_target() {
  static const RowKernels kernels{hwy::TargetName(HWY_TARGET),
                                  block_rows,
                                  {from<std::uint8_t>, from<std::uint16_t>, from<float>},
                                  {to<std::uint8_t>, to<std::uint16_t>, to<float>},
                                  along_row};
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
