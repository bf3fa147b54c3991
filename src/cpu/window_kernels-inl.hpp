// The loops that read neighbours. Compiled once per instruction set.
#if defined(HEDDLE_CPU_WINDOW_KERNELS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_WINDOW_KERNELS_INL_HPP
#undef HEDDLE_CPU_WINDOW_KERNELS_INL_HPP
#else
#define HEDDLE_CPU_WINDOW_KERNELS_INL_HPP
#endif

#include "cpu/blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

/// Adds one tap to each output row, from an input row of its own.
HWY_INLINE void add_apart(Block& sums, Vec factor, const float* const* rows, std::int64_t at) {
  UNROLL
  for (int r = 0; r < block_rows; ++r) {
    UNROLL
    for (int i = 0; i < quad; ++i)
      sums[r][i] = fused(factor, load(rows[r] + at + i * lanes), sums[r][i]);
  }
}

/// Serves any window, but loads a sample anew for each of its taps.
template <class T>
void tap_by_tap(const float* const* rows, const Window& shape, std::byte* const* out, Run run) {
  const Window window = shape;
  for_each_block<T>(out, run, [=](Block& sums, std::int64_t x) HWY_ATTR INLINED {
    const float* weight = window.weights;
    for (int y = 0; y < window.height; ++y) {
      for (std::int64_t tap = 0; tap < window.width; ++tap, ++weight) {
        if (window.skips_zeros && *weight == 0) continue;
        add_apart(sums, hn::Set(floats, *weight), rows + y, x + tap * window.step);
      }
    }
  });
}

template <class T>
void bundled(Terms bundles, Terms singles, float weight, std::byte* const* out, Run run) {
  for_each_block<T>(out, run, [=](Block& sums, std::int64_t x) HWY_ATTR INLINED {
    const auto add = [&](Terms terms, Vec factor) HWY_ATTR INLINED {
      for (std::int64_t at = x; terms.count > 0; --terms.count, at += terms.sample_step) {
        add_apart(sums, factor, terms.rows, at);
        terms.rows += terms.row_step;
      }
    };
    add(bundles, hn::Set(floats, 1));
    add(singles, hn::Set(floats, weight));
  });
}

template <class T>
void sliding(const float* const* rows, const Window& window, const float* before, float* after,
             std::byte* const* out, Run run) {
  const Vec plus = hn::Set(floats, window.weights[0]);
  const Vec minus = hn::Neg(plus);
  const float* const* const last = rows + window.height - 1;
  for_each_block<T>(out, run, [=](Block& sums, std::int64_t x) HWY_ATTR INLINED {
    UNROLL
    for (int i = 0; i < quad; ++i, x += lanes) {
      Vec sum = load(before + x);
      UNROLL
      for (int r = 0; r < block_rows; ++r) {
        sums[r][i] = fused(plus, load(last[r] + x), sum);
        sum = fused(minus, load(rows[r] + x), sums[r][i]);
      }
      hn::StoreU(sum, floats, after + x);
    }
  });
}

#if HWY_TARGET <= HWY_AVX3
/// Nearly every load of a tap crosses a cache line, which is what limits a row window. So half of
/// the rows shuffle their taps together instead, from vectors that are loaded once for a group.
class ShuffledTaps {
 public:
  static constexpr int rows = block_rows / 2;
  static int group(int /*width*/, int step) { return lanes / step + 1; }

  HWY_INLINE ShuffledTaps(const float* const* in, int reach) : picks_(hn::Iota(ints, 0)) {
    UNROLL
    for (int r = 0; r < rows; ++r) {
      UNROLL
      for (int i = 0; i < quad; ++i) held_[r][i] = load(in[r] + i * lanes);
      held_[r][quad] = Vec{_mm512_maskz_loadu_ps((1U << reach) - 1, in[r] + quad * lanes)};
    }
  }
  [[nodiscard]] HWY_INLINE Vec at(int r, int i) const {
    return {_mm512_permutex2var_ps(held_[r][i].raw, picks_.raw, held_[r][i + 1].raw)};
  }
  HWY_INLINE void advance(int step) { picks_ = hn::Add(picks_, hn::Set(ints, step)); }

 private:
  Vec held_[rows][quad + 1];
  hn::Vec<Ints> picks_;
};
#else
/// Other instruction sets have no shuffle that is quicker than the load.
struct ShuffledTaps {
  static constexpr int rows = 0;
  static int group(int width, int /*step*/) { return width; }
  ShuffledTaps(const float* const* /*in*/, int /*reach*/) {}
  [[nodiscard]] static Vec at(int /*r*/, int /*i*/) { return hn::Zero(floats); }
  void advance(int /*step*/) {}
};
#endif

template <class T>
void row_window(const float* const* rows, const Window& window, std::byte* const* out, Run run) {
  const float* const weights = window.weights;
  const int width = window.width;
  const int step = window.step;
  const int group = ShuffledTaps::group(width, step);
  for_each_block<T>(out, run, [=](Block& sums, std::int64_t x) HWY_ATTR INLINED {
    const float* in[block_rows];
    UNROLL
    for (int r = 0; r < block_rows; ++r) in[r] = rows[r] + x;
    int tap = 0;
    do {
      const int end = std::min(tap + group, width);
      ShuffledTaps shuffled{in, (end - tap - 1) * step};
      do {
        const Vec factor = hn::Set(floats, weights[tap]);
        UNROLL
        for (int r = 0; r < block_rows; ++r) {
          UNROLL
          for (int i = 0; i < quad; ++i) {
            const Vec samples =
                r < ShuffledTaps::rows ? shuffled.at(r, i) : load(in[r] + i * lanes);
            sums[r][i] = fused(factor, samples, sums[r][i]);
          }
          in[r] += step;
        }
        shuffled.advance(step);
      } while (++tap < end);
    } while (ShuffledTaps::rows > 0 && tap < width);
  });
}

/// Converting a sample for each tap beats a pass that converts it once, up to this many taps.
inline constexpr int longest_converting_window = HWY_TARGET == HWY_AVX2 ? 7 : 3;

/// A window of one row over integers, which `rows` point to in spite of their type.
template <class In>
void converting_row_window(const float* const* rows, const Window& shape, std::byte* const* out,
                           Run run) {
  const Window window = shape;
  for_each_block<float>(out, run, [=](Block& sums, std::int64_t x) HWY_ATTR INLINED {
    for (int tap = 0; tap < window.width; ++tap, x += window.step) {
      const Vec factor = hn::Set(floats, window.weights[tap]);
      UNROLL
      for (int r = 0; r < block_rows; ++r) {
        const In* in = reinterpret_cast<const In*>(rows[r]) + x;
        UNROLL
        for (int i = 0; i < quad; ++i) sums[r][i] = fused(factor, load(in + i * lanes), sums[r][i]);
      }
    }
  });
}

/// Adds one input row to the output rows First to Last, so that each load serves several sums.
/// `weights` is the window's row for output row First; each later one takes the row before.
template <int First, int Last>
HWY_INLINE void add_row(Block& sums, const float* in, const float* weights, std::int64_t width,
                        std::int64_t step) {
  // Seeing that rows share weights, GCC would carry them over in registers that the sums need.
  asm("" : "+r"(weights));
  const float* const end = weights + width;
  do {
    Vec factors[block_rows];
    UNROLL
    for (int r = First; r <= Last; ++r) factors[r] = hn::Set(floats, weights[(First - r) * width]);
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
void any_window(const float* const* rows, const Window& window, std::byte* const* out, Run run) {
  const std::int64_t width = Width > 0 ? Width : window.width;
  const std::int64_t height = window.height;
  const std::int64_t step = window.step;
  const float* const weights = window.weights;
  const float* const last_weights = weights + (height - 1) * width;
  constexpr int last = block_rows - 1;
  for_each_block<T>(out, run, [=](Block& sums, std::int64_t x) HWY_ATTR INLINED {
    // The first and last few input rows reach only some of the output rows.
    add_row<0, 0>(sums, rows[0] + x, weights, width, step);
    add_row<0, 1>(sums, rows[1] + x, weights + width, width, step);
    if constexpr (last > 2) add_row<0, 2>(sums, rows[2] + x, weights + 2 * width, width, step);
    for (std::int64_t i = last; i < height; ++i)
      add_row<0, last>(sums, rows[i] + x, weights + i * width, width, step);
    add_row<1, last>(sums, rows[height] + x, last_weights, width, step);
    add_row<2, last>(sums, rows[height + 1] + x, last_weights, width, step);
    if constexpr (last > 2) add_row<3, last>(sums, rows[height + 2] + x, last_weights, width, step);
  });
}

/// A window whose weights all stay in registers.
template <class T, int Width, int Height>
void small_window(const float* const* rows, const Window& window, std::byte* const* out, Run run) {
  Vec weights[Height * Width];
  UNROLL
  for (int i = 0; i < Height * Width; ++i) weights[i] = hn::Set(floats, window.weights[i]);
  const std::int64_t step = window.step;
  // A sum waits for each of its taps in turn, so one column alone leaves the multipliers idle.
  constexpr int wide = 2;
  for_each_column<T, Height, wide>(
      rows, out, run,
      [&](const float* const* in, std::int64_t at, Vec(*sums)[wide]) HWY_ATTR INLINED {
        UNROLL
        for (int i = 0; i < block_rows + Height - 1; ++i) {
          UNROLL
          for (int turn = 0; turn < Width * wide; ++turn) {
            const int tap = turn / wide;
            const int v = turn % wide;
            if (i < block_rows && tap == 0) sums[i][v] = hn::Zero(floats);
            const Vec samples = in_register(load(in[i] + at + tap * step + v * lanes));
            UNROLL
            for (int r = 0; r < block_rows; ++r) {
              if (i >= r && i - r < Height)
                sums[r][v] = fused(weights[(i - r) * Width + tap], samples, sums[r][v]);
            }
          }
        }
      });
}

template <class T>
void gradient(const float* const* rows, const Window& window, std::byte* const* out, Run run) {
  const std::int64_t step = window.step;
  const Vec two = hn::Set(floats, 2);
  for_each_column<T, 3, 1>(
      rows, out, run,
      [&](const float* const* in, std::int64_t at, Vec(*lengths)[1]) HWY_ATTR INLINED {
        Vec differences[block_rows + 2];
        Vec smoothed[block_rows + 2];
        UNROLL
        for (int i = 0; i < block_rows + 2; ++i) {
          const Vec left = in_register(load(in[i] + at));
          const Vec right = in_register(load(in[i] + at + 2 * step));
          differences[i] = hn::Sub(right, left);
          smoothed[i] = hn::Add(fused(two, load(in[i] + at + step), left), right);
          if (i < 2) continue;
          const Vec gx =
              hn::Add(fused(two, differences[i - 1], differences[i - 2]), differences[i]);
          const Vec gy = hn::Sub(smoothed[i], smoothed[i - 2]);
          lengths[i - 2][0] = hn::Sqrt(fused(gx, gx, hn::Mul(gy, gy)));
        }
      });
}

template <class T>
WindowKernel window_kernel(const Window& window) {
  const int width = window.width;
  const int height = window.height;
  if (!window.weights) return gradient<T>;
  if (window.skips_zeros) return tap_by_tap<T>;
  if (height == 1) return row_window<T>;
  if (height < block_rows - 1) return tap_by_tap<T>;
  if (width == 3 && height == 3) return small_window<T, 3, 3>;
  if (width > 1) return any_window<T, 0>;
  if (height == 3) return small_window<T, 1, 3>;
  if (height == 5) return small_window<T, 1, 5>;
  return height == 7 ? small_window<T, 1, 7> : any_window<T, 1>;
}

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
