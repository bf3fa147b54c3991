// The two ways in which window kernels walk over a block of rows. Compiled once per instruction
// set.
#if defined(HEDDLE_CPU_BLOCKS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_BLOCKS_INL_HPP
#undef HEDDLE_CPU_BLOCKS_INL_HPP
#else
#define HEDDLE_CPU_BLOCKS_INL_HPP
#endif

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

/// With `quad` vectors each, as many sums as leave registers for the operands.
inline constexpr int block_rows = HWY_TARGET == HWY_AVX2 ? 3 : 4;

using Block = Vec[block_rows][quad];

/// Calls `add(sums, x)` on each block of zeros, and stores what that leaves.
template <class T, class Add>
HWY_INLINE void for_each_block(std::byte* const* out, Run run, const Add& add) {
  FOR_EACH_BLOCK(x, run.count) {
    run.traffic.step();
    Block sums;
    UNROLL
    for (auto& row : sums) {
      UNROLL
      for (Vec& sum : row) sum = hn::Zero(floats);
    }
    add(sums, x);
    UNROLL
    for (int r = 0; r < block_rows; ++r) store_vectors(sums[r], reinterpret_cast<T*>(out[r]) + x);
  }
}

/// Calls `column(in, at, results)` for each `Wide` vectors of a row. From the
/// `block_rows + Height - 1` rows `in` at offset `at`, that makes as many for each output row.
template <class T, int Height, int Wide, class Column>
HWY_INLINE void for_each_column(const float* const* rows, std::byte* const* out, Run run,
                                const Column& column) {
  // At least as many vectors as one store takes.
  constexpr int together = std::max(narrowing<T>, Wide);
  const float* in[block_rows + Height - 1];
  T* to[block_rows];
  UNROLL
  for (int i = 0; i < block_rows + Height - 1; ++i) in[i] = rows[i];
  UNROLL
  for (int r = 0; r < block_rows; ++r) to[r] = reinterpret_cast<T*>(out[r]);
  FOR_EACH_BLOCK(x, run.count) {
    run.traffic.step();
    for (std::int64_t at = x; at < x + block_samples; at += together * lanes) {
      Vec results[block_rows][together];
      UNROLL
      for (int i = 0; i < together; i += Wide) {
        Vec down[block_rows][Wide];
        column(in, at + i * lanes, down);
        UNROLL
        for (int j = 0; j < block_rows * Wide; ++j)
          results[j / Wide][i + j % Wide] = down[j / Wide][j % Wide];
      }
      UNROLL
      for (int r = 0; r < block_rows; ++r) store_vectors(results[r], to[r] + at);
    }
  }
}

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
