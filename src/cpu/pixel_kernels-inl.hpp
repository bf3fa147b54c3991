// The loops that need no neighbours. Compiled once per instruction set.
#if defined(HEDDLE_CPU_PIXEL_KERNELS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_PIXEL_KERNELS_INL_HPP
#undef HEDDLE_CPU_PIXEL_KERNELS_INL_HPP
#else
#define HEDDLE_CPU_PIXEL_KERNELS_INL_HPP
#endif

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

template <class T>
void convert(const std::byte* bytes, float* out, std::int64_t count) {
  const auto* in = reinterpret_cast<const T*>(bytes);
  if (count >= block_samples) {
    FOR_EACH_BLOCK(x, count) {
      UNROLL
      for (int i = 0; i < quad; ++i)
        hn::StoreU(load(in + x + i * lanes), floats, out + x + i * lanes);
    }
    return;
  }
  for (std::int64_t x = 0; x < count; ++x) {
    T sample;
    std::memcpy(&sample, bytes + x * sizeof(T), sizeof(T));
    out[x] = sample;
  }
}

/// As many pixels as one full vector of T has lanes.
template <class T>
inline constexpr std::int64_t mix_pixels = lanes == 1 ? 1 : lanes * narrowing<T>;

template <class T, int Channels>
HWY_INLINE void mix_block(const Vec* weights, const T* in, float* out) {
  const hn::CappedTag<T, mix_pixels<T>> tag;
  hn::Vec<decltype(tag)> split[max_channels];
  if constexpr (Channels == 1) split[0] = hn::LoadU(tag, in);
  if constexpr (Channels == 2) hn::LoadInterleaved2(tag, in, split[0], split[1]);
  if constexpr (Channels == 3) hn::LoadInterleaved3(tag, in, split[0], split[1], split[2]);
  if constexpr (Channels == 4)
    hn::LoadInterleaved4(tag, in, split[0], split[1], split[2], split[3]);
  HWY_ALIGN T planes[Channels][mix_pixels<T>];
  UNROLL
  for (int c = 0; c < Channels; ++c) hn::Store(split[c], tag, planes[c]);
  UNROLL
  for (int x = 0; x < mix_pixels<T>; x += lanes) {
    Vec sum = hn::Zero(floats);
    UNROLL
    for (int c = 0; c < Channels; ++c) sum = fused(weights[c], load(planes[c] + x), sum);
    hn::StoreU(sum, floats, out + x);
  }
}

/// Mixes all but the last few RGB or RGBA pixels of a u8 row, and gives their number. A pixel fits
/// a lane, so one shuffle both picks a channel and widens it.
template <int Channels>
HWY_INLINE std::int64_t mix_bytes([[maybe_unused]] const Vec* weights,
                                  [[maybe_unused]] const std::uint8_t* in,
                                  [[maybe_unused]] float* out,
                                  [[maybe_unused]] std::int64_t count) {
  std::int64_t x = 0;
#if HWY_TARGET != HWY_SCALAR
  // Bytes move only within 16, so each 16 first gets the words that hold its four pixels.
  HWY_ALIGN std::int32_t words[lanes];
  HWY_ALIGN std::uint32_t picks[lanes];
  for (int i = 0; i < lanes; ++i) {
    words[i] = i / 4 * Channels + i % 4;
    picks[i] = 0x80808000U + i % 4 * Channels;
  }
  const auto spread = hn::SetTableIndices(ints, words);
  const auto first_channel = hn::Load(ints, reinterpret_cast<const std::int32_t*>(picks));
  // A load covers more pixels than it uses, which must exist.
  for (; x + (quad + 1) * lanes <= count; x += quad * lanes) {
    UNROLL
    for (int i = 0; i < quad; ++i) {
      auto pixels =
          hn::LoadU(ints, reinterpret_cast<const std::int32_t*>(in + (x + i * lanes) * Channels));
      if constexpr (Channels < 4 && lanes > 4) pixels = hn::TableLookupLanes(pixels, spread);
      Vec sum = hn::Zero(floats);
      UNROLL
      for (int c = 0; c < Channels; ++c) {
        const auto samples =
            hn::TableLookupBytesOr0(pixels, hn::Add(first_channel, hn::Set(ints, c)));
        sum = fused(weights[c], hn::ConvertTo(floats, samples), sum);
      }
      hn::StoreU(sum, floats, out + x + i * lanes);
    }
  }
#endif
  return x;
}

template <class T, int Channels>
void mix_channels(const PointStep& step, const std::byte* bytes, float* out, std::int64_t count) {
  constexpr std::int64_t block = mix_pixels<T>;
  Vec weights[Channels];
  UNROLL
  for (int c = 0; c < Channels; ++c) weights[c] = hn::Set(floats, step.values[c]);
  const auto* in = reinterpret_cast<const T*>(bytes);
  std::int64_t x = 0;
  if constexpr (sizeof(T) == 1 && Channels >= 3) x = mix_bytes<Channels>(weights, in, out, count);
  for (; x + block <= count; x += block) {
    mix_block<T, Channels>(weights, in + x * Channels, out + x);
  }
  const std::size_t left = static_cast<std::size_t>(count) % block;
  if (left == 0) return;
  T rest[block * Channels] = {};
  float mixed[block];
  std::memcpy(rest, in + x * Channels, left * Channels * sizeof(T));
  mix_block<T, Channels>(weights, rest, mixed);
  std::copy_n(mixed, left, out + x);
}

template <class T>
void mix(const PointStep& step, const std::byte* in, float* out, std::int64_t count) {
  static constexpr decltype(LoadKernels::mix) by_channels[] = {
      mix_channels<T, 1>, mix_channels<T, 2>, mix_channels<T, 3>, mix_channels<T, 4>};
  by_channels[step.channels - 1](step, in, out, count);
}

template <class T, class Function>
HWY_INLINE void map(const float* in, std::byte* out, std::int64_t count, const Function& function) {
  FOR_EACH_BLOCK(x, count) {
    Vec results[quad];
    UNROLL
    for (int i = 0; i < quad; ++i) results[i] = function(load(in + x + i * lanes));
    store_vectors(results, reinterpret_cast<T*>(out) + x);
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

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
