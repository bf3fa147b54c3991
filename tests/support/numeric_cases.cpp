#include "support/numeric_cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "core/strided.hpp"
#include "ops/vector_op.hpp"

namespace heddle::test {
namespace {

/// Log-uniform, and often beside a multiple of 16.
std::int64_t draw_extent(Dice& dice, std::int64_t limit) {
  if (dice.below(40) == 0) return 0;
  const auto extent = static_cast<std::int64_t>(std::pow(limit, std::sqrt(dice.fraction())));
  return extent > 16 && dice.below(2) == 0 ? extent / 16 * 16 + dice.one_of({-1, 0, 0, 1}) : extent;
}

std::string describe(const ConstView& view) {
  return fmt::format("{} {} ({}) at {} on the {}", to_string(view.shape()), name_of(view.dtype()),
                     fmt::join(std::span{view.strides()}.first(view.shape().rank()), ", "),
                     view.location().offset, view.on_host() ? "host" : "device");
}

std::complex<double> draw_factor(Dice& dice, DType dtype, double usual) {
  if (dice.below(2) == 0) return dice.below(8) == 0 ? 1 - usual : usual;
  return {dice.between(-2, 2), is_complex(dtype) && dice.below(3) > 0 ? dice.between(-2, 2) : 0};
}

testing::AssertionResult judged(const Verification& verification, bool left_alone,
                                const std::string& description) {
  if (!verification.passed())
    return testing::AssertionFailure() << to_string(verification) << "; " << description;
  if (!left_alone)
    return testing::AssertionFailure() << "it wrote outside the output; " << description;
  return testing::AssertionSuccess();
}

}  // namespace

View random_numbers(DType dtype, const Shape& shape, Dice& dice, bool extreme) {
  View numbers = allocate(dtype, shape);
  visit_floating(dtype == DType::f32 || dtype == DType::c64 ? DType::f32 : DType::f64, [&]<class T>(
                                                                                           T) {
    using Limits = std::numeric_limits<T>;
    const std::span parts{reinterpret_cast<T*>(numbers.data()), numbers.bytes() / sizeof(T)};
    for (T& part : parts) part = static_cast<T>(2 * dice.fraction() - 1);
    for (int i = 0; extreme && !parts.empty() && i < 2; ++i) {
      parts[dice.below(std::ssize(parts))] = dice.one_of<T>(
          {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), 0, Limits::denorm_min()});
    }
  });
  return numbers;
}

GuardedArray placed_by_chance(const ConstView& values, const Device& device, Dice& dice) {
  const Shape& shape = values.shape();
  const std::int64_t element = size_of(values.dtype());
  const std::int64_t kind = dice.below(16);
  std::array<std::size_t, max_rank> inner_first{3, 2, 1, 0};
  if (shape.rank() > 1 && dice.below(2) == 0)
    std::swap(inner_first[max_rank - shape.rank()], inner_first[max_rank - shape.rank() + 1]);
  Strides strides{};
  std::int64_t bytes = kind == 0 ? 2 * element : element;
  for (const std::size_t axis : inner_first) {
    if (axis >= shape.rank()) continue;
    strides[axis] = kind == 1 && dice.below(2) == 0 ? -bytes : bytes;
    bytes *= std::max<std::int64_t>(shape[axis], 1);
    if (kind >= 2 && kind < 6) bytes += kind == 2 ? 1 : 3 * element;
    if (kind >= 6 && kind < 10) bytes = round_up(bytes + 1, 16);
  }
  const std::int64_t skew = kind == 2 ? 1 : (kind == 3 || kind == 10 ? element : 0);
  GuardedArray array{values.dtype(), shape, strides, skew,
                     dice.below(3) > 0 ? std::optional{device} : std::nullopt};
  array.assign(values);
  return array;
}

testing::AssertionResult product_conforms(int index, const ProductLimits& limits, Queue& queue,
                                          const Device& device,
                                          const std::function<void(const View&)>& damage) {
  Dice dice{static_cast<std::uint32_t>(index)};
  const DType dtype = limits.dtypes[index % limits.dtypes.size()];
  std::array<std::int64_t, 3> sides{};
  for (std::int64_t& side : sides) side = draw_extent(dice, limits.side);
  if (dice.below(4) == 0) {
    const std::int64_t thin = dice.below(3);
    sides[thin] = dice.one_of({1, 1, 2, 3, 7, 20});
    sides[(thin + 1 + dice.below(2)) % 3] *= 12;
  }
  sides[2] += limits.more_k;
  const bool is_gemv = dice.below(6) == 0;
  const auto [m, n, k] = sides;
  const std::int64_t batch = is_gemv || m * n * k > 100'000 ? 1 : dice.one_of({1, 1, 1, 2, 37});
  const GemmOptions options{draw_factor(dice, dtype, 1), draw_factor(dice, dtype, 0),
                            static_cast<Transpose>(dice.below(3)),
                            static_cast<Transpose>(is_gemv ? 0 : dice.below(3)), limits.engine};
  const auto shape_of = [&](std::int64_t rows, std::int64_t columns, Transpose transpose,
                            bool batched) {
    if (transpose != Transpose::none) std::swap(rows, columns);
    return batched && batch > 1 ? Shape{batch, rows, columns} : Shape{rows, columns};
  };
  const std::int64_t shared = dice.below(4);
  const bool extreme = dice.below(6) == 0;
  const View a =
      random_numbers(dtype, shape_of(m, k, options.transpose_a, shared != 0), dice, extreme);
  const View b = random_numbers(
      dtype, is_gemv ? Shape{k} : shape_of(k, n, options.transpose_b, shared != 1), dice, extreme);
  const View before =
      random_numbers(dtype, is_gemv ? Shape{m} : shape_of(m, n, Transpose::none, true), dice,
                     extreme || options.beta == 0.0);
  const GuardedArray left = placed_by_chance(a, device, dice);
  const GuardedArray right = placed_by_chance(b, device, dice);
  const GuardedArray result = placed_by_chance(before, device, dice);
  const std::string description = fmt::format(
      "product {}: A {}, B {}, C {}, transposes {} {}, beta {}", index, describe(left.view()),
      describe(right.view()), describe(result.view()), static_cast<int>(options.transpose_a),
      static_cast<int>(options.transpose_b), options.beta.real());
  try {
    (is_gemv ? gemv(queue, left.view(), right.view(), result.view(), options)
             : gemm(queue, left.view(), right.view(), result.view(), options))
        .wait();
  } catch (const Error& error) {
    return testing::AssertionFailure() << error.what() << "; " << description;
  }
  if (damage) damage(result.view());
  return judged(
      verify(a, b, result.samples(), options, before),
      result.guards_intact() && same_bits(left.samples(), a) && same_bits(right.samples(), b),
      description);
}

testing::AssertionResult vector_ops_conform(int index, std::int64_t most_elements, Queue& queue,
                                            const Device& device) {
  Dice dice{static_cast<std::uint32_t>(index)};
  const DType dtype = index % 2 == 0 ? DType::f32 : DType::f64;
  const std::int64_t count = draw_extent(dice, most_elements);
  const Shape shape = dice.one_of({Shape{count}, Shape{count}, Shape{count / 37 + 1, 37},
                                   Shape{3, count / 3}, Shape{2, 3, count / 30 + 1, 5}});
  const bool extreme = dice.below(4) == 0;
  const View xs = random_numbers(dtype, shape, dice, extreme);
  const View ys = random_numbers(dtype, shape, dice, extreme);
  const GuardedArray x = placed_by_chance(xs, device, dice);
  const GuardedArray y = placed_by_chance(ys, device, dice);
  const GuardedArray apart = placed_by_chance(ys, device, dice);
  const GuardedArray& out = *dice.one_of({&x, &y, &apart, &apart});
  const auto reduction =
      static_cast<Reduction>(shape.size() == 0 ? dice.one_of({0, 1, 4}) : index / 2 % 5);
  const auto kind = static_cast<Elementwise>(dice.below(4));
  const std::string description =
      fmt::format("case {}: {} and {}, x {}, y {}, out {}", index, name_of(reduction),
                  name_of(kind), describe(x.view()), describe(y.view()), describe(out.view()));

  if (auto result = judged(verify(reduction, xs, ys, reduce(queue, reduction, x.view(), y.view())),
                           true, description);
      !result)
    return result;
  const double alpha = dice.fraction();
  elementwise(queue, kind, x.view(), y.view(), out.view(), alpha).wait();
  return judged(verify(kind, xs, ys, out.samples(), alpha), out.guards_intact(), description);
}

}  // namespace heddle::test
