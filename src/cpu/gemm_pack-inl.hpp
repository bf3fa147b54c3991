// Copies blocks of A and B into the order in which tiles read them. Compiled once per instruction
// set.
#if defined(HEDDLE_CPU_GEMM_PACK_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_GEMM_PACK_INL_HPP
#undef HEDDLE_CPU_GEMM_PACK_INL_HPP
#else
#define HEDDLE_CPU_GEMM_PACK_INL_HPP
#endif

#include <cstring>

#include "cpu/gemm_kernels.hpp"
#include "cpu/simd-inl.hpp"
#include "heddle/dtype.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
/// Transposes within 16 bytes, where shuffles are cheap, and lets the loads do the rest.
template <class T>
struct Transposer {
  using Word = std::conditional_t<sizeof(T) == 4, float, double>;
  static constexpr int rows = 16 / sizeof(T);
  static constexpr int columns = lanes_of<Word> * sizeof(Word) / sizeof(T);

  /// 16 bytes from every `rows`th column, from `first` on. Past `last`, that one stands in.
  template <class Tag>
  static HWY_INLINE hn::Vec<Tag> gather(Tag tag, const T* in, std::int64_t step, int first,
                                        int last) {
    if constexpr (constexpr int bytes = hn::MaxLanes(Tag{}) * sizeof(Word); bytes == 16) {
      return hn::LoadU(tag, reinterpret_cast<const Word*>(in + std::min(first, last) * step));
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, gather(half, in, step, first + bytes / 2 / sizeof(T), last),
                         gather(half, in, step, first, last));
    }
  }

  template <int Width>
  static HWY_INLINE void copy(const T* in, std::int64_t step, int last, T* out) {
    const Full<Word> tag;
    hn::Vec<Full<Word>> v[rows];
    UNROLL
    for (int i = 0; i < rows; ++i) v[i] = gather(tag, in, step, i, last);
    // Each round interleaves the first half of the vectors with the second.
    UNROLL
    for (int done = 1; done < rows; done *= 2) {
      hn::Vec<Full<Word>> mixed[rows];
      UNROLL
      for (int i = 0; i < rows; ++i) {
        mixed[i] = i % 2 == 0 ? hn::InterleaveLower(tag, v[i / 2], v[i / 2 + rows / 2])
                              : hn::InterleaveUpper(tag, v[i / 2], v[i / 2 + rows / 2]);
      }
      UNROLL
      for (int i = 0; i < rows; ++i) v[i] = mixed[i];
    }
    UNROLL
    for (int i = 0; i < rows; ++i) hn::StoreU(v[i], tag, reinterpret_cast<Word*>(out + i * Width));
  }
};
#endif

/// Copies all but the last few rows of one tile whose columns are contiguous, and gives their
/// number.
template <class T, int Width>
HWY_INLINE std::int64_t pack_transposed([[maybe_unused]] Matrix<const T> source,
                                        [[maybe_unused]] std::int64_t k,
                                        [[maybe_unused]] std::int64_t count,
                                        [[maybe_unused]] T* tile) {
#if HWY_TARGET != HWY_SCALAR
  using Block = Transposer<T>;
  if constexpr (Width % Block::columns == 0) {
    const std::int64_t whole = k - k % Block::rows;
    for (std::int64_t j = 0; j < count; j += Block::columns) {
      const auto copy_all = [&](int last) HWY_ATTR INLINED {
        const T* in = source.at(0, j);
        for (std::int64_t p = 0; p < whole; p += Block::rows)
          Block::template copy<Width>(in + p, source.column_step, last, tile + p * Width + j);
      };
      count - j >= Block::columns ? copy_all(Block::columns - 1) : copy_all(count - j - 1);
    }
    return whole;
  }
#endif
  return 0;
}

template <class T, int Width>
void pack(Matrix<const T> source, std::int64_t k, std::int64_t count, T* tiles) {
  std::int64_t j = 0;
  if (source.column_step == 1) {
    // A few rows at a time are read from end to end, and make whole cache lines in each tile.
    constexpr std::int64_t together = 8;
    j = count - count % Width;
    for (std::int64_t first = 0; first < k; first += together) {
      const std::int64_t rows = std::min(together, k - first);
      for (std::int64_t column = 0; column < j; column += Width) {
        const T* in = source.at(first, column);
        T* out = tiles + column * k + first * Width;
        for (std::int64_t p = 0; p < rows; ++p, in += source.row_step, out += Width) {
          using Real = RealOf<T>;
          if constexpr (constexpr int reals = Width * sizeof(T) / sizeof(Real);
                        reals % lanes_of<Real> == 0) {
            UNROLL
            for (int i = 0; i < reals; i += lanes_of<Real>)
              hn::StoreU(hn::LoadU(Full<Real>{}, reinterpret_cast<const Real*>(in) + i),
                         Full<Real>{}, reinterpret_cast<Real*>(out) + i);
          } else {
            std::memcpy(out, in, Width * sizeof(T));
          }
        }
      }
    }
  }
  for (; j < count; j += Width) {
    const Matrix<const T> part = source.from(0, j);
    const std::int64_t width = std::min<std::int64_t>(Width, count - j);
    T* const tile = tiles + j * k;
    for (std::int64_t p = source.row_step == 1 ? pack_transposed<T, Width>(part, k, width, tile)
                                               : 0;
         p < k; ++p) {
      if (source.column_step == 1) {
        std::memcpy(tile + p * Width, part.at(p, 0), width * sizeof(T));
        continue;
      }
      for (std::int64_t i = 0; i < width; ++i) tile[p * Width + i] = *part.at(p, i);
    }
  }
}

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
