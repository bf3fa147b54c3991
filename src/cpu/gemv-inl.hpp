// Products of a matrix and a vector, either way round. Compiled once per instruction set.
#if defined(HEDDLE_CPU_GEMV_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_GEMV_INL_HPP
#undef HEDDLE_CPU_GEMV_INL_HPP
#else
#define HEDDLE_CPU_GEMV_INL_HPP
#endif

#include "cpu/gemm_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

/// One column, with the lanes along k.
template <class T>
struct Dots : Tiles<T> {
  using Base = Tiles<T>;
  using Base::lanes, Base::parts, Base::reals, Base::tag;
  using Real = RealOf<T>;
  using V = typename Base::V;

  /// Of `Rows` rows from `first` on. For complex numbers the second sums take B with its parts
  /// swapped.
  template <int Rows>
  static HWY_INLINE void make(const Product<T>& p, std::int64_t first) {
    constexpr int chains = Rows == 1 ? 4 : 2 / parts;
    constexpr int together = std::max(chains, 2);
    V chained[chains][Rows][parts];
    auto& sums = chained[0];
    UNROLL
    for (auto& chain : chained) {
      UNROLL
      for (auto& row : chain) std::fill_n(row, parts, hn::Zero(tag));
    }
    const Real* const a = reals(p.a.at(first, 0));
    const std::int64_t a_row = p.a.row_step * parts;
    const auto add = [&](auto& to, std::int64_t at, const auto& load) HWY_ATTR INLINED {
      const V down = load(reals(p.b.data) + at);
      UNROLL
      for (int r = 0; r < Rows; ++r) {
        const V along = load(a + r * a_row + at);
        to[r][0] = hn::MulAdd(along, down, to[r][0]);
        if constexpr (parts == 2)
          to[r][1] = hn::MulAdd(along, Base::with_parts_swapped(&down, 0), to[r][1]);
      }
    };
    const std::int64_t count = p.k * parts;
    std::int64_t at = 0;
    const auto whole = [](const Real* in) HWY_ATTR { return hn::LoadU(tag, in); };
    if (count >= 4 * chains * lanes) {
      for (; at + together * lanes <= count; at += together * lanes) {
        UNROLL
        for (int c = 0; c < together; ++c) add(chained[c % chains], at + c * lanes, whole);
      }
      UNROLL
      for (int i = Rows * parts; i < chains * Rows * parts; ++i) {
        V& sum = sums[i / parts % Rows][i % parts];
        sum = hn::Add(sum, chained[i / parts / Rows][i / parts % Rows][i % parts]);
      }
    }
    for (; at + lanes <= count; at += lanes) add(sums, at, whole);
    if (const FirstLanes<Real> rest{count - at}; at < count)
      add(sums, at, [&](const Real* in) HWY_ATTR { return rest.load(in); });

    const auto total = [](V v) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(tag, v)); };
    T made[Rows];
    UNROLL
    for (int r = 0; r < Rows; ++r) {
      if constexpr (parts == 1) {
        made[r] = total(sums[r][0]);
      } else {
        const Real sign_a = p.conjugate_a ? -1 : 1;
        const Real sign_b = p.conjugate_b ? -1 : 1;
        made[r] = T{total(hn::Mul(sums[r][0], Base::alternating(1, -sign_a * sign_b, 0))),
                    total(hn::Mul(sums[r][1], Base::alternating(sign_b, sign_a, 0)))};
      }
      if (parts == 1 || p.alpha != T{1}) made[r] *= p.alpha;
    }
    Base::scatter(made, Rows, p.beta, p.c.at(first, 0), p.c.row_step);
  }

  static void run(const Product<T>& p) {
    // A single lane cannot hold both parts.
    if constexpr (lanes >= parts) {
      constexpr int together = 4;
      std::int64_t row = 0;
      for (; row + together <= p.m; row += together) make<together>(p, row);
      for (; row < p.m; ++row) make<1>(p, row);
    }
  }
};

/// One row: a few rows of B at a time, each times its element of A, are added along all of it.
template <class T>
struct Axpys : Tiles<T> {
  using Base = Tiles<T>;
  using Base::lanes, Base::parts, Base::reals, Base::tag;
  using V = typename Base::V;

  template <int Depth>
  static HWY_INLINE void add(const Product<T> p) {
    V factors[Depth][parts];
    UNROLL
    for (int i = 0; i < Depth * parts; ++i)
      factors[i / parts][i % parts] = hn::Set(tag, reals(p.a.at(0, i / parts))[i % parts]);
    const auto make = [&]<int Vectors, bool Edge>(std::int64_t j,
                                                  std::int64_t count) HWY_ATTR INLINED {
      const FirstLanes<RealOf<T>> last{count * parts - (Vectors - 1) * lanes};
      V sums[parts][Vectors];
      UNROLL
      for (int i = 0; i < Depth; ++i) {
        UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const auto* at = reals(p.b.data + i * p.b.row_step + j) + v * lanes;
          const V along = Edge && v == Vectors - 1 ? last.load(at) : hn::LoadU(tag, at);
          UNROLL
          for (int r = 0; r < parts; ++r)
            sums[r][v] = i == 0 ? hn::Mul(factors[i][r], along)
                                : hn::MulAdd(factors[i][r], along, sums[r][v]);
        }
      }
      Base::template finish<Vectors, Edge>(p, sums, p.c.at(0, j), last, count);
    };
    constexpr int whole = lanes * sizeof(T) / parts < 64 ? 2 : 1;
    constexpr int fewest = lanes < parts ? parts : 1;
    std::int64_t j = 0;
    for (constexpr int step = whole * lanes / parts; j + step <= p.n; j += step)
      make.template operator()<whole, false>(j, step);
    for (constexpr std::int64_t step = fewest * lanes / parts; j < p.n; j += step)
      make.template operator()<fewest, true>(j, std::min(step, p.n - j));
  }

  template <int Depth = 8 / parts>
  static void run(const Product<T>& whole) {
    Product<T> p = whole;
    for (; p.k >= Depth; p.k -= Depth) {
      if (p.alpha == T{1} && p.beta == T{1} && p.c.column_step == 1) {
        // Known factors leave the loop without branches.
        add<Depth>({1, p.n, Depth, p.a, p.b, {p.c.data, 0, 1}, 1, 1, p.conjugate_a, p.conjugate_b});
      } else {
        add<Depth>(p);
      }
      p.a = p.a.from(0, Depth);
      p.b = p.b.from(Depth, 0);
      p.beta = 1;
    }
    if constexpr (Depth > 1) run<(Depth > 2 ? Depth / 4 : 1)>(p);
  }
};

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
