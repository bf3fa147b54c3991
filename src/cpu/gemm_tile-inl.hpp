// One tile of a product, summed in registers. Compiled once per instruction set.
//
// A complex product runs as a real one. B's parts stay interleaved in the lanes, and the two parts
// of each element of A make two rows of sums, which are combined at the end.
#if defined(HEDDLE_CPU_GEMM_TILE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_GEMM_TILE_INL_HPP
#undef HEDDLE_CPU_GEMM_TILE_INL_HPP
#else
#define HEDDLE_CPU_GEMM_TILE_INL_HPP
#endif

#include "cpu/gemm_kernels.hpp"
#include "cpu/simd-inl.hpp"
#include "heddle/dtype.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

/// Six rows of sums, B's vectors and one of A's elements fill the registers.
inline constexpr int tile_vectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SCALAR ? 2 : 4;

template <class T>
struct Tiles {
  using Real = RealOf<T>;
  using V = hn::Vec<Full<Real>>;
  static constexpr Full<Real> tag{};
  static constexpr int parts = ComplexElement<T> ? 2 : 1;
  static constexpr std::int64_t lanes = lanes_of<Real>;
  static constexpr int rows = 6 / parts;
  static constexpr std::int64_t columns = tile_vectors * lanes / parts;

  static HWY_INLINE const Real* reals(const T* at) { return reinterpret_cast<const Real*>(at); }

  /// Vector `v` of a row, with `even` for the real parts and `odd` for the imaginary ones.
  static HWY_INLINE V alternating(Real even, Real odd, int v) {
    if constexpr (lanes == 1) return hn::Set(tag, v % 2 == 0 ? even : odd);
    return hn::OddEven(hn::Set(tag, odd), hn::Set(tag, even));
  }

  static HWY_INLINE V with_parts_swapped(const V* row, int v) {
#if HWY_TARGET == HWY_SCALAR
    return row[v ^ 1];
#else
    return hn::Reverse2(tag, row[v]);
#endif
  }

  template <int Vectors>
  static HWY_INLINE void scale(V (&row)[Vectors], T factor) {
    V scaled[Vectors];
    UNROLL
    for (int v = 0; v < Vectors; ++v) {
      scaled[v] = hn::Mul(row[v], hn::Set(tag, std::real(factor)));
      if constexpr (parts == 2) {
        scaled[v] = hn::MulAdd(with_parts_swapped(row, v),
                               alternating(-factor.imag(), factor.imag(), v), scaled[v]);
      }
    }
    UNROLL
    for (int v = 0; v < Vectors; ++v) row[v] = scaled[v];
  }

  /// Writes one row of a tile, from its one or two rows of sums.
  template <int Vectors, bool Edge>
  static HWY_INLINE void finish(const Product<T>& p, V (*sums)[Vectors], T* c,
                                const FirstLanes<Real>& last, std::int64_t count) {
    V(&row)[Vectors] = sums[0];
    if constexpr (parts == 2) {
      const Real sign_a = p.conjugate_a ? -1 : 1;
      const Real sign_b = p.conjugate_b ? -1 : 1;
      UNROLL
      for (int v = 0; v < Vectors; ++v) {
        row[v] =
            hn::MulAdd(with_parts_swapped(sums[1], v), alternating(-sign_a * sign_b, sign_a, v),
                       hn::Mul(row[v], alternating(1, sign_b, v)));
      }
    }
    if (parts == 1 || p.alpha != T{1}) scale(row, p.alpha);
    if (p.c.column_step != 1) {
      T made[Vectors * lanes / parts];
      UNROLL
      for (int v = 0; v < Vectors; ++v)
        hn::StoreU(row[v], tag, reinterpret_cast<Real*>(made) + v * lanes);
      return scatter_row(made, count, p.beta, c, p.c.column_step);
    }
    Real* const out = reinterpret_cast<Real*>(c);
    if (p.beta != T{0}) {
      V old[Vectors];
      UNROLL
      for (int v = 0; v < Vectors; ++v)
        old[v] =
            Edge && v == Vectors - 1 ? last.load(out + v * lanes) : hn::LoadU(tag, out + v * lanes);
      if (p.beta != T{1}) scale(old, p.beta);
      UNROLL
      for (int v = 0; v < Vectors; ++v) row[v] = hn::Add(row[v], old[v]);
    }
    UNROLL
    for (int v = 0; v < Vectors; ++v) {
      Edge&& v == Vectors - 1 ? last.store(row[v], out + v * lanes)
                              : hn::StoreU(row[v], tag, out + v * lanes);
    }
  }

  static HWY_NOINLINE void scatter_row(const T* made, std::int64_t count, T beta, T* c,
                                       std::int64_t step) {
    scatter(made, count, beta, c, step);
  }

  static HWY_INLINE void scatter(const T* made, std::int64_t count, T beta, T* c,
                                 std::int64_t step) {
    for (std::int64_t j = 0; j < count; ++j, c += step)
      *c = beta == T{0} ? made[j] : made[j] + beta * *c;
  }

  /// `count` columns, from `b` and `c` on.
  template <int Rows, int Vectors, bool Edge>
  static HWY_INLINE void make(const Product<T>& p, const T* b, T* c, std::int64_t count,
                              std::int64_t a_ahead = 0) {
    const FirstLanes<Real> last{count * parts - (Vectors - 1) * lanes};
    V sums[Rows * parts][Vectors];
    UNROLL
    for (auto& row : sums) {
      UNROLL
      for (V& sum : row) sum = hn::Zero(tag);
    }
    const T* a = p.a.data;
    const std::int64_t a_row = p.a.row_step;
    const std::int64_t a_step = p.a.column_step;
    const std::int64_t b_step = p.b.row_step;
    // Unrolled, GCC moves and spills the sums.
    std::int64_t left = p.k;
    do {
      V across[Vectors];
      UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Real* at = reals(b) + v * lanes;
        across[v] = Edge && v == Vectors - 1 ? last.load(at) : hn::LoadU(tag, at);
      }
      UNROLL
      for (int r = 0; r < Rows * parts; ++r) {
        const V factor = hn::Set(tag, reals(a + r / parts * a_row)[r % parts]);
        UNROLL
        for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(factor, across[v], sums[r][v]);
      }
      if constexpr (!Edge && Rows == rows) __builtin_prefetch(a + a_ahead, 0, 2);
      a += a_step;
      b += b_step;
    } while (--left > 0);
    // A copy, because for all the compiler knows the stores change the original.
    const Product<T> own = p;
    UNROLL
    for (int r = 0; r < Rows; ++r)
      finish<Vectors, Edge>(own, sums + r * parts, c + r * own.c.row_step, last, count);
  }

  template <int Rows, int Vectors = tile_vectors>
  static HWY_INLINE void make_edge(const Product<T>& p, const T* b, T* c, std::int64_t count) {
    if constexpr ((Vectors - 1) * lanes >= parts) {
      if (count * parts <= (Vectors - 1) * lanes)
        return make_edge<Rows, Vectors - 1>(p, b, c, count);
    }
    make<Rows, Vectors, true>(p, b, c, count);
  }

  template <int Rows>
  static HWY_NOINLINE void make_row(const Product<T>& p, Lookahead& lookahead) {
    const T* b = p.b.data;
    T* c = p.c.data;
    std::int64_t left = p.n;
    // Each tile fetches one of the next rows of A as it goes.
    for (int ahead = 0; left >= columns; left -= columns, ahead += ahead + 1 < rows) {
      lookahead.b.step();
      for (int r = 0; lookahead.c && r < Rows; ++r) {
        UNROLL
        for (int at = 0; at < columns; at += 64 / sizeof(T))
          __builtin_prefetch(c + r * p.c.row_step + columns - 1 - at, 1);
      }
      make<Rows, tile_vectors, false>(p, b, c, columns, lookahead.next_a + ahead * p.a.row_step);
      b += p.b.column_step;
      c += columns * p.c.column_step;
    }
    if (left == 0) return;
    lookahead.b.step();
    make_edge<Rows>(p, b, c, left);
  }

  template <int Rows = rows>
  static void row_of_tiles(const Product<T>& p, Lookahead& lookahead) {
    if constexpr (Rows > 1) {
      if (p.m < Rows) return row_of_tiles<Rows - 1>(p, lookahead);
    }
    make_row<Rows>(p, lookahead);
  }
};

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
