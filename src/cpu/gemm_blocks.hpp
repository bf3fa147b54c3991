// One thread's share of a product, in blocks that fit its caches.
//
// A block of B stays in the L2 cache while rows of tiles sweep across it, each with its few rows of
// A in L1. Either is packed first only where the copy pays: A's elements are broadcast one by one,
// so they may lie anywhere, and a B that is small or seldom reused is read where it is.
#pragma once

#include <cstdlib>

#include "core/arithmetic.hpp"
#include "cpu/gemm_kernels.hpp"
#include "cpu/machine.hpp"
#include "cpu/scratch.hpp"

namespace heddle::cpu {

/// The size of equal parts of `total`, each a multiple of `unit` and about `most` at most.
inline std::int64_t even_part(std::int64_t total, std::int64_t most, std::int64_t unit = 1) {
  return total <= most ? total : round_up(ceil_div(total, ceil_div(total, most)), unit);
}

template <class T>
class Blocks {
 public:
  static constexpr std::int64_t bytes = sizeof(T);

  /// Whether the lanes had better run along k.
  static bool takes_dots(const Product<T>& p, const GemmKernels<T>& kernels) {
    return p.a.column_step == 1 && p.n <= (kernels.lanes + 3) / 4 &&
           p.k >= 2 * p.n * kernels.lanes && kernels.lanes > 0;
  }

  static bool packs_a(const Product<T>& p, const GemmKernels<T>& kernels) {
    return p.a.column_step != 1 && p.n > 2 * kernels.tile_columns && !fits_l1(p.a.column_step, p.k);
  }

  /// Serves every product of this shape and layout. `cold` says that they come from memory.
  Blocks(const Product<T>& p, const GemmKernels<T>& kernels, bool cold)
      : kernels_(kernels),
        cold_(cold),
        packs_a_(packs_a(p, kernels)),
        stripe_(p.n),
        height_(p.m),
        width_(p.n),
        depth_(p.k) {
    const bool rows_of_b = p.b.column_step == 1 || p.n == 1;
    const bool small_b = fits_l1(p.b.row_step, p.k);
    // A stream hides the wait for memory, but passes over C many times.
    packs_b_ = !rows_of_b || (!small_b && p.m > (cold ? 8 : 2) * kernels.tile_rows);
    if (takes_dots(p, kernels)) {
      method_ = Method::dots;
    } else if (p.m == 1 && rows_of_b && p.n > 2 * kernels.tile_columns) {
      method_ = Method::axpys;
      stripe_ = even_part(p.n, l1_bytes / bytes, kernels.tile_columns);
    } else if (!packs_b_ && !small_b && p.n * bytes > 256) {
      let_b_stream(p);
    } else {
      keep_b_in_l2(p);
    }
  }

  [[nodiscard]] std::int64_t width() const noexcept { return width_; }

  void multiply(const Product<T>& p) const {
    if (method_ == Method::dots) return multiply_by_dots(p);
    Product<T> stripe = p;
    for (std::int64_t j = 0; j < p.n; j += stripe_) {
      stripe.n = std::min(stripe_, p.n - j);
      stripe.b = p.b.from(0, j);
      stripe.c = p.c.from(0, j);
      method_ == Method::axpys ? kernels_.axpys(stripe) : multiply_stripe(stripe);
    }
  }

 private:
  enum class Method : std::uint8_t { tiles, dots, axpys };
  static constexpr std::int64_t l1_bytes = 32 << 10;

  static bool fits_l1(std::int64_t step, std::int64_t count) {
    return std::abs(step) * count * bytes <= l1_bytes;
  }

  /// B passes once. Its rows can be fetched in time only if few are under way, and only if the work
  /// on them is spread evenly, which narrow blocks see to.
  void let_b_stream(const Product<T>& p) {
    const bool one_sweep = p.m <= kernels_.tile_rows;
    fetches_b_ = cold_;
    // Rows at such a distance share their cache sets, and would not last from one sweep to the
    // next.
    packs_b_ = !one_sweep && p.b.row_step * bytes % 2048 == 0;
    depth_ = even_part(p.k, packs_b_ ? 64 : 32);
    stripe_ = even_part(p.n, (8 << 10) / bytes, kernels_.tile_columns);
    width_ = fetches_b_ || packs_b_ ? 512 / bytes : stripe_;
  }

  void keep_b_in_l2(const Product<T>& p) {
    const std::int64_t elements = std::min<std::int64_t>(own_cache_bytes() / 2, 1 << 20) / bytes;
    std::int64_t deepest = bytes == 4 ? 512 : 256;
    if (p.a.column_step != 1) {
      // Each step along k takes A to another cache line.
      if (cold_ && !packs_a_) deepest = 64;
    } else if (p.k > deepest) {
      // Few columns leave room for long rows of A, which is then what comes from memory.
      deepest = std::clamp<std::int64_t>(elements / 2 / round_up(p.n, kernels_.tile_columns),
                                         deepest, 2048);
    }
    depth_ = even_part(p.k, deepest);
    if (depth_ * p.n > elements) width_ = even_part(p.n, elements / depth_, kernels_.tile_columns);
    if (packs_a_) height_ = even_part(p.m, 1536, kernels_.tile_rows);
  }

  void multiply_stripe(const Product<T>& p) const {
    T* const tiles_a =
        packs_a_
            ? thread_memory<T, Scratch::first_block>(round_up(height_, kernels_.tile_rows) * depth_)
            : nullptr;
    T* const tiles_b = packs_b_ ? thread_memory<T, Scratch::second_block>(
                                      round_up(width_, kernels_.tile_columns) * depth_)
                                : nullptr;
    Lookahead lookahead;
    lookahead.c = cold_ && p.c.column_step == 1 && p.m * p.n * bytes > own_cache_bytes() / 2;
    for (std::int64_t i = 0; i < p.m; i += height_) {
      for (std::int64_t depth = 0; depth < p.k; depth += depth_) {
        Product<T> block = p;
        block.m = std::min(height_, p.m - i);
        block.k = std::min(depth_, p.k - depth);
        block.a = p.a.from(i, depth);
        if (depth > 0) block.beta = 1;
        if (packs_a_) {
          kernels_.pack_a(block.a.transposed(), block.k, block.m, tiles_a);
          block.a = {tiles_a, 1, kernels_.tile_rows};
        }
        for (std::int64_t j = 0; j < p.n; j += width_) {
          block.n = std::min(width_, p.n - j);
          block.c = p.c.from(i, j);
          block.b = {p.b.at(depth, j), p.b.row_step, kernels_.tile_columns};
          if (packs_b_) {
            kernels_.pack_b(p.b.from(depth, j), block.k, block.n, tiles_b);
            block.b = {tiles_b, kernels_.tile_columns, kernels_.tile_columns * block.k};
          }
          const bool last = j + width_ >= p.n;
          if (fetches_b_)
            fetch_block(p, last ? depth + depth_ : depth, last ? 0 : j + width_, lookahead);
          sweep(block, lookahead);
        }
      }
    }
  }

  void fetch_block(const Product<T>& p, std::int64_t row, std::int64_t column,
                   Lookahead& lookahead) const {
    if (row >= p.k) return;
    const std::int64_t tiles = ceil_div(p.m, kernels_.tile_rows) * (width_ / kernels_.tile_columns);
    lookahead.b.aim(p.b.at(row, column), std::min(depth_, p.k - row),
                    std::min(width_, p.n - column) * bytes, p.b.row_step * bytes, tiles);
  }

  void sweep(const Product<T>& block, Lookahead& lookahead) const {
    const std::int64_t rows = kernels_.tile_rows;
    const std::int64_t a_step = packs_a_ ? rows * block.k : rows * block.a.row_step;
    lookahead.next_a = a_step;
    Product<T> row = block;
    for (std::int64_t left = block.m; left > 0; left -= rows) {
      row.m = std::min(left, rows);
      kernels_.row_of_tiles(row, lookahead);
      row.a.data += a_step;
      row.c.data += rows * row.c.row_step;
    }
  }

  /// Column by column, on so few rows that A comes from memory once.
  void multiply_by_dots(const Product<T>& p) const {
    const std::int64_t depth =
        even_part(p.k, (p.n == 1 ? 64 << 10 : 8 << 10) / bytes, kernels_.lanes);
    const std::int64_t height =
        p.n == 1 ? p.m : 8 * std::max<std::int64_t>(2048 / bytes / depth, 1);
    for (std::int64_t first = 0; first < p.k; first += depth) {
      Product<T> part = p;
      part.k = std::min(depth, p.k - first);
      if (first > 0) part.beta = 1;
      Matrix<const T> columns = p.b.from(first, 0);
      if (columns.row_step != 1) {
        T* const copied = thread_memory<T, Scratch::second_block>(part.k * p.n);
        for (std::int64_t j = 0; j < p.n; ++j) {
          for (std::int64_t i = 0; i < part.k; ++i) copied[j * part.k + i] = *columns.at(i, j);
        }
        columns = {copied, 1, part.k};
      }
      for (std::int64_t i = 0; i < p.m; i += height) {
        part.m = std::min(height, p.m - i);
        part.a = p.a.from(i, first);
        for (std::int64_t j = 0; j < p.n; ++j) {
          part.b = columns.from(0, j);
          part.c = p.c.from(i, j);
          kernels_.dots(part);
        }
      }
    }
  }

  const GemmKernels<T>& kernels_;
  Method method_ = Method::tiles;
  bool cold_;
  bool packs_a_;
  bool packs_b_;
  bool fetches_b_ = false;
  /// The columns of C that stay in the cache while all of k passes.
  std::int64_t stripe_;
  std::int64_t height_, width_, depth_;
};

}  // namespace heddle::cpu
