// Chooses which way round a product is made, and shares it among the threads. They never wait for
// one another: each packs what it needs.
#include "cpu/gemm.hpp"

#include <limits>
#include <vector>

#include "cpu/gemm_blocks.hpp"

namespace heddle::cpu {
namespace {

template <class T>
Matrix<T> matrix_of(const ConstView& view) {
  constexpr std::int64_t bytes = sizeof(T);
  // One row or column is contiguous, whatever its stride.
  const auto step = [&](std::size_t axis) {
    return view.shape()[axis] == 1 ? 1 : view.strides()[axis] / bytes;
  };
  return {reinterpret_cast<T*>(const_cast<std::byte*>(view.data())), step(1), step(2)};
}

template <class T>
Product<T> transposed(const Product<T>& p) {
  return {p.n,     p.m,    p.k,           p.b.transposed(), p.a.transposed(), p.c.transposed(),
          p.alpha, p.beta, p.conjugate_b, p.conjugate_a};
}

/// In vector multiply-adds, two of which take a cycle.
template <class T>
double estimate(const Product<T>& p, const GemmKernels<T>& kernels) {
  const auto m = static_cast<double>(p.m), n = static_cast<double>(p.n),
             k = static_cast<double>(p.k);
  const auto lanes = static_cast<double>(std::max<std::int64_t>(kernels.lanes, 1));
  constexpr double parts = ComplexElement<T> ? 2 : 1;
  if (Blocks<T>::takes_dots(p, kernels))
    return m * n * (parts * 1.2 * k / lanes + 12) + (p.b.row_step == 1 ? 0 : 2 * n * k);
  const auto vectors = static_cast<double>(static_cast<std::int64_t>((n - 1) / lanes) + 1);
  // A sum takes eight such slots to come out of the pipeline.
  const double sums = k * std::max(parts * m * std::max(vectors, 1.4), 8.0);
  const double packing_b = p.b.column_step == 1 ? 0 : k * (p.b.row_step == 1 ? 6 * vectors : 3 * n);
  const double packing_a = p.a.column_step == 1 ? 0 : k * m * parts / 2;
  const double scattering = p.c.column_step == 1 ? 0 : 5 * m * n * (k / 384 + 1);
  return sums + packing_a + packing_b + scattering;
}

/// How many parts each of m, n and k is cut into.
struct Cuts {
  std::int64_t rows = 1, columns = 1, depths = 1;
};

template <class T>
Cuts cuts_for(const Product<T>& p, const GemmKernels<T>& kernels, std::int64_t threads) {
  // What bringing in one element costs a thread, in multiply-adds.
  const double per_a =
      static_cast<double>(kernels.tile_columns) * (Blocks<T>::packs_a(p, kernels) ? 1 : 0.25);
  const double per_b = static_cast<double>(kernels.tile_columns);
  Cuts best;
  double least = std::numeric_limits<double>::infinity();
  for (std::int64_t depths = 1; depths <= std::min(threads, ceil_div(p.k, 64)); depths *= 2) {
    for (std::int64_t rows = 1; rows * depths <= threads; ++rows) {
      const std::int64_t columns = threads / depths / rows;
      const auto part = [](std::int64_t total, std::int64_t parts, std::int64_t unit) {
        return static_cast<double>(std::min(total, round_up(ceil_div(total, parts), unit)));
      };
      const double m = part(p.m, rows, kernels.tile_rows);
      const double n = part(p.n, columns, kernels.tile_columns);
      const double k = part(p.k, depths, 1);
      // Short stretches of a row come from memory at a lower rate.
      const double short_rows = p.b.column_step == 1 && columns > 1 ? 256.0 / sizeof(T) : 0;
      const double joining = depths > 1 ? 4 * per_b * static_cast<double>(depths * p.m * p.n) : 0;
      // Neighbours write to one cache line in each row of C.
      const double sharing = p.c.column_step == 1 && columns > 1 ? 500 * m : 0;
      const double cost = k * (m * n + per_a * m + per_b * (n + short_rows)) + joining + sharing;
      if (cost < least) best = {rows, columns, depths};
      least = std::min(least, cost);
    }
  }
  return best;
}

template <class T>
void scale_output(const Product<T>& p) {
  if (p.beta == T{1}) return;
  for (std::int64_t i = 0; i < p.m; ++i) {
    for (std::int64_t j = 0; j < p.n; ++j)
      *p.c.at(i, j) = p.beta == T{0} ? T{0} : p.beta * *p.c.at(i, j);
  }
}

/// Whether it comes from memory, because the threads' own caches cannot hold it.
template <class T>
bool is_cold(const Product<T>& p, std::int64_t threads) {
  const std::int64_t elements = p.m * p.n + p.k * (p.m + p.n);
  return elements * std::int64_t{sizeof(T)} > 2 * threads * own_cache_bytes();
}

template <class T>
void multiply_on_threads(const Product<T>& p, const GemmKernels<T>& kernels, std::int64_t threads) {
  const bool cold = is_cold(p, threads);
  const Cuts cuts = cuts_for(p, kernels, threads);
  Product<T> share = p;
  share.m = std::min(p.m, round_up(ceil_div(p.m, cuts.rows), kernels.tile_rows));
  share.n = std::min(p.n, round_up(ceil_div(p.n, cuts.columns), kernels.tile_columns));
  share.k = ceil_div(p.k, cuts.depths);
  // More shares even out threads of unequal speed, and cost little where only B is packed.
  if (!Blocks<T>::packs_a(share, kernels)) {
    constexpr std::int64_t least_work = 10'000'000;
    const auto pieces =
        std::clamp<std::int64_t>(share.m * share.n / (least_work / share.k + 1), 1, 4);
    const std::int64_t width = share.m > 256 ? Blocks<T>{share, kernels, cold}.width() : share.n;
    share.n = std::min(width, round_up(ceil_div(share.n, pieces), kernels.tile_columns));
  }
  const std::int64_t down = ceil_div(p.m, share.m);
  const std::int64_t across = ceil_div(p.n, share.n);
  const std::int64_t depths = ceil_div(p.k, share.k);
  // The first cut of k goes to C, and the others to sums of their own.
  std::vector<T> partial((depths - 1) * p.m * p.n);
  parallel_for(
      down * across * depths,
      [&](std::int64_t task) {
        const os::IeeeScope ieee;
        const std::int64_t j = task % across * share.n;
        const std::int64_t i = task / across % down * share.m;
        const std::int64_t cut = task / across / down;
        Product<T> own = share;
        own.m = std::min(share.m, p.m - i);
        own.n = std::min(share.n, p.n - j);
        own.k = std::min(share.k, p.k - cut * share.k);
        own.a = p.a.from(i, cut * share.k);
        own.b = p.b.from(cut * share.k, j);
        own.c = (cut == 0 ? p.c : Matrix<T>{&partial[(cut - 1) * p.m * p.n], p.n, 1}).from(i, j);
        if (cut > 0) own.beta = 0;
        Blocks<T>{own, kernels, cold}.multiply(own);
      },
      threads);
  const os::IeeeScope ieee;
  for (std::int64_t row = 0; row < (depths - 1) * p.m; ++row) {
    for (std::int64_t j = 0; j < p.n; ++j) *p.c.at(row % p.m, j) += partial[row * p.n + j];
  }
}

template <class T>
void multiply(const GemmOp& op) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  Product<T> first{op.m(),
                   op.n(),
                   op.k(),
                   matrix_of<const T>(op.a),
                   matrix_of<const T>(op.b),
                   matrix_of<T>(op.output),
                   scalar_as<T>(op.alpha),
                   scalar_as<T>(op.beta),
                   op.conjugate_a,
                   op.conjugate_b};
  const bool turned = first.k == 0
                          ? is_column_major(op.output)
                          : estimate(transposed(first), kernels) < estimate(first, kernels);
  if (turned) first = transposed(first);
  const auto item = [&](std::int64_t index) {
    const auto step = [&](const ConstView& view) {
      return index * view.strides()[0] / std::int64_t{sizeof(T)};
    };
    Product<T> p = first;
    p.a.data += step(turned ? op.b : op.a);
    p.b.data += step(turned ? op.a : op.b);
    p.c.data += step(op.output);
    return p;
  };
  const std::int64_t threads = threads_for(op.work());
  const std::int64_t batch = op.batch();
  // Few large products keep the threads busy only if each is shared.
  if (first.k > 0 && batch < 4 * threads && batch % threads != 0 &&
      threads_for(op.work() / static_cast<double>(batch)) == threads) {
    for (std::int64_t index = 0; index < batch; ++index)
      multiply_on_threads(item(index), kernels, threads);
    return;
  }
  const std::int64_t tasks = std::min(batch, 8 * threads);
  parallel_for(
      tasks,
      [&](std::int64_t task) {
        const os::IeeeScope ieee;
        const std::int64_t begin = task == 0 ? 0 : batch * task / tasks;
        const std::int64_t end = task + 1 == tasks ? batch : batch * (task + 1) / tasks;
        if (first.k == 0) {
          for (std::int64_t index = begin; index < end; ++index) scale_output(item(index));
          return;
        }
        const Blocks<T> blocks{first, kernels, is_cold(first, 1)};
        for (std::int64_t index = begin; index < end; ++index) blocks.multiply(item(index));
      },
      threads);
}

}  // namespace

void gemm(const GemmOp& op) {
  if (op.engine == Engine::cblas) gemm_by_cblas(op);
  if (op.engine == Engine::cblas && op.k() > 0) return;
  visit_product_type(op.dtype(), [&]<class T>(T) { multiply<T>(op); });
}

}  // namespace heddle::cpu
