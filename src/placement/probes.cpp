#include "placement/probes.hpp"

namespace heddle::placement {
namespace {

Kernel uneven_kernel(int side) {
  std::vector<float> weights(side * side);
  for (int i = 0; i < side * side; ++i) weights[i] = 1.0F / static_cast<float>(side * side + i);
  return {side, side, std::move(weights)};
}

template <int Side>
Op filter(std::int64_t side, const Operands& get) {
  static const auto* const pipeline = new auto(Pipeline{}.correlate(uneven_kernel(Side)));
  return make_filter(*pipeline, get(Pool::numbers, DType::f32, {side, side}, 0),
                     get(Pool::output, DType::f32, {side, side}, 0));
}

template <DType Type>
Op gemm(std::int64_t side, const Operands& get) {
  const Shape shape{side, side};
  return make_gemm(get(Pool::numbers, Type, shape, 0), get(Pool::numbers, Type, shape, 1),
                   get(Pool::output, Type, shape, 0), {});
}

Op gemv(std::int64_t side, const Operands& get) {
  return make_gemv(get(Pool::numbers, DType::f32, {side, side}, 0),
                   get(Pool::numbers, DType::f32, {side}, 0),
                   get(Pool::output, DType::f32, {side}, 0), {});
}

Op add(std::int64_t count, const Operands& get) {
  return make_map(Elementwise::add, get(Pool::numbers, DType::f32, {count}, 0),
                  get(Pool::numbers, DType::f32, {count}, 1),
                  get(Pool::output, DType::f32, {count}, 0), 1);
}

Op dot(std::int64_t count, const Operands& get) {
  return make_reduce(Reduction::dot, get(Pool::numbers, DType::f32, {count}, 0),
                     get(Pool::numbers, DType::f32, {count}, 1),
                     get(Pool::output, DType::f32, {1}, 0));
}

template <bool Pairs>
Op sort(std::int64_t count, const Operands& get) {
  SortOp op{get(Pool::bits, DType::u32, {count}, 0),
            {},
            get(Pool::output, DType::u32, {count}, 0),
            {},
            {}};
  if (Pairs) {
    op.values = get(Pool::numbers, DType::u32, {count}, 0);
    op.sorted_values = get(Pool::output, DType::u32, {count}, 1);
  }
  return op;
}

Op scan(std::int64_t count, const Operands& get) {
  return ScanOp{get(Pool::bits, DType::u32, {count}, 0),
                get(Pool::output, DType::u32, {count}, 0),
                {},
                false};
}

Op search(std::int64_t count, const Operands& get) {
  return SearchOp{SearchOp::Kind::lower, get(Pool::sorted_bits, DType::u32, {sorted_count}, 0),
                  get(Pool::bits, DType::u32, {count}, 0),
                  get(Pool::output, DType::u32, {count}, 0)};
}

constexpr std::array all{
    Probe{Task::filter, "filter", "a 3x3 filter on f32", true, 5760, filter<3>},
    Probe{Task::map, "add", "f32 vector addition", false, 1 << 24, add},
    Probe{Task::gemm_f32, "gemm", "an f32 matrix product", true, 4096, gemm<DType::f32>},
    Probe{Task::wide_filter, "convolution", "a 15x15 filter on f32", true, 4096, filter<15>},
    Probe{Task::gemv, "gemv", "an f32 matrix times a vector", true, 5760, gemv},
    Probe{Task::reduce, "dot", "an f32 dot product", false, 1 << 24, dot},
    Probe{Task::scan, "scan", "a scan of u32", false, 1 << 24, scan},
    Probe{Task::search, "bounds", "u32 queries among 2^20 keys", false, 1 << 22, search},
    Probe{Task::sort_keys, "sort", "a sort of u32 keys", false, 1 << 24, sort<false>},
    Probe{Task::sort_pairs, "sort-pairs", "a sort of u32 keys with values", false, 1 << 24,
          sort<true>},
    Probe{Task::gemm_f64, "gemm-f64", "an f64 matrix product", true, 2048, gemm<DType::f64>},
};

}  // namespace

double Probe::amount_each() const {
  return amount_in(load_of(
      make(1, [](Pool, DType dtype, const Shape& shape, int) { return allocate(dtype, shape); })));
}

std::span<const Probe> probes() { return all; }

}  // namespace heddle::placement
