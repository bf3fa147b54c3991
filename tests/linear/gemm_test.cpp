// Products with answers worked out by hand, most of them faults that similar libraries have
// shipped.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

using Floats = std::vector<float>;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::ThrowsMessage;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

class Gemm : public OnEachDevice {
 protected:
  static Floats product(const Floats& a, const Floats& b, Floats c,
                        const GemmOptions& options = {}) {
    Queue queue{device()};
    gemm(queue, view(a, {2, 2}), view(b, {2, 2}), view(c, {2, 2}), options).wait();
    return c;
  }

  static View ones(Queue& queue, const Shape& shape) {
    View array = allocate(device(), DType::f32, shape);
    fill(queue, array, 1.0F);
    return array;
  }

  static Floats downloaded(Queue& queue, const ConstView& array) {
    Floats values(array.shape().size());
    copy(queue, array, view(values, array.shape())).wait();
    return values;
  }
};

TEST_P(Gemm, BetaOfZeroNeverReadsC) {
  EXPECT_THAT(product({1, 2, 3, 4}, {5, 6, 7, 8}, Floats(4, nan)), ElementsAre(19, 22, 43, 50));
}

TEST_P(Gemm, AlphaOfZeroNeverReadsAOrB) {
  EXPECT_THAT(product(Floats(4, nan), Floats(4, nan), {1, 2, 3, 4}, {.alpha = 0, .beta = 2}),
              ElementsAre(2, 4, 6, 8));
  EXPECT_THAT(product(Floats(4, nan), Floats(4, nan), Floats(4, nan), {.alpha = 0}), Each(0));
}

TEST_P(Gemm, NanAndInfinitySpreadThroughZeros) {
  EXPECT_THAT(product({infinity, 0, 1, 1}, {0, 1, 1, 1}, Floats(4)),
              ElementsAre(IsNan(), infinity, 1, 2));
  EXPECT_THAT(product({0, 0, 1, 1}, {1, nan, 1, 1}, Floats(4)),
              ElementsAre(0, IsNan(), 2, IsNan()));
}

TEST_P(Gemm, EveryLayoutAndTransposeGivesTheProduct) {
  Queue queue{device()};
  for (int form = 0; form < 18; ++form) {
    const auto order = static_cast<Order>(form % 2);
    const GemmOptions options{.transpose_a = static_cast<Transpose>(form / 2 % 3),
                              .transpose_b = static_cast<Transpose>(form / 6)};
    // All three lie in one array, with gaps.
    Floats all(50, -777);
    Floats expected = all;
    const auto put = [&](Floats& array, int offset, Transpose transpose,
                         std::array<float, 4> values) {
      const bool turned = (transpose != Transpose::none) != (order == Order::column_major);
      for (int i = 0; i < 4; ++i)
        array[offset + (turned ? i % 2 * 5 + i / 2 : i / 2 * 5 + i % 2)] = values[i];
    };
    for (Floats* array : {&all, &expected}) {
      put(*array, 1, options.transpose_a, {1, 2, 3, 4});
      put(*array, 19, options.transpose_b, {5, 6, 7, 8});
    }
    put(expected, 37, Transpose::none, {19, 22, 43, 50});
    const auto at = [&](int offset) { return matrix(&all[offset], 2, 2, order, 5); };
    gemm(queue, at(1), at(19), at(37), options).wait();
    EXPECT_EQ(all, expected) << form;
  }
}

TEST_P(Gemm, ConjugatesOnlyWhereAsked) {
  using Complex = std::complex<float>;
  Queue queue{device()};
  const auto times = [&](const GemmOptions& options) {
    const Complex a{1, 2}, b{3, 4};
    Complex c{1, 0};
    gemm(queue, view(&a, {1, 1}), view(&b, {1, 1}), view(&c, {1, 1}), options).wait();
    return c;
  };
  EXPECT_EQ(times({.transpose_a = Transpose::transpose}), Complex(-5, 10));
  EXPECT_EQ(times({.transpose_a = Transpose::conjugate}), Complex(11, -2));
  EXPECT_EQ(times({.transpose_b = Transpose::conjugate}), Complex(11, 2));
  EXPECT_EQ(times({.alpha = {0, 1}, .beta = {0, 2}}), Complex(-10, -3));
}

TEST_P(Gemm, TheEventEndsAfterTheWork) {
  Queue queue{device()};
  const View a = ones(queue, {1025, 1025});
  const View c = ones(queue, {1025, 1025});
  gemm(queue, a, a, c).wait();
  Queue second{device()};
  EXPECT_THAT(downloaded(second, c), Each(1025));
}

TEST_P(Gemm, OnesSumToTheirCountWhereverTheMethodChanges) {
  Queue queue{device()};
  const View all = ones(queue, {1100, 1100});
  std::vector<std::int64_t> sizes{1, 2, 3, 4, 5, 6, 7};
  for (const std::int64_t size : {12, 16, 32, 48, 64, 90, 128, 256, 512, 1024})
    sizes.insert(sizes.end(), {size - 1, size, size + 1});
  if (is_emulated()) sizes.resize(sizes.size() - 6);
  for (const std::int64_t size : sizes) {
    for (const auto& [m, n, k] : {std::array<std::int64_t, 3>{size, size, size},
                                  {size, 1100, 1100},
                                  {1100, size, 600},
                                  {70, 70, size}}) {
      const View c = ones(queue, {m, n});
      gemm(queue, all.slice(0, 0, m).slice(1, 0, k), all.slice(0, 0, k).slice(1, 0, n), c);
      EXPECT_EQ(std::ranges::count(downloaded(queue, c), k), m * n) << m << ' ' << n << ' ' << k;
    }
  }
}

TEST_P(Gemm, WorksInPlace) {
  Queue queue{device()};
  Dice dice{1};
  const View original = random_numbers(DType::f32, {150, 150}, dice);
  for (const View& matrix :
       {allocate(DType::f32, {150, 150}), allocate(device(), DType::f32, {150, 150})}) {
    copy(queue, original, matrix);
    gemm(queue, matrix, matrix, matrix, {.beta = 2}).wait();
    EXPECT_TRUE(verify(original, original, matrix, {.beta = 2}, original).passed());
  }
}

TEST_P(Gemm, ASequenceReplaysIt) {
  Queue queue{device()};
  // On a Hopper card these take the tensor cores, cuBLAS, and dots in cuts.
  for (const auto& [m, n, k] :
       {std::array<std::int64_t, 3>{1024, 1024, 512}, {100, 100, 100}, {3, 1, 100'000}}) {
    const View a = ones(queue, {m, k});
    const View b = ones(queue, {k, n});
    const View c = ones(queue, {m, n});
    const Sequence twice = queue.record([&] {
      gemm(queue, a, b, c, {.beta = 1});
      gemm(queue, a, b, c, {.beta = 1});
    });
    queue.replay(twice);
    fill(queue, a, 2.0F);
    queue.replay(twice);
    EXPECT_EQ(std::ranges::count(downloaded(queue, c), 6 * k + 1), m * n) << m;
  }
}

TEST_P(Gemm, RowsMayLieFurtherApartThanThirtyTwoBitsReach) {
  if (is_emulated()) GTEST_SKIP() << "its buffers may be limited to less";
  Queue queue{device()};
  // Only what is touched takes memory on the host.
  const View sparse = allocate(device(), DType::f32, {40, 1 << 26}).slice(1, 0, 40);
  fill(queue, sparse, 1.0F);
  const View c = ones(queue, {40, 40});
  gemm<Engine::native>(queue, sparse, sparse, c);
  gemm(queue, c, c, sparse);
  EXPECT_THAT(downloaded(queue, sparse), Each(64000));
}

INSTANTIATE_TEST_SUITE_P(, Gemm, testing::ValuesIn(device_ids()), device_label);

TEST(GemmArguments, ErrorsNameTheCause) {
  Queue queue{"cpu"};
  const auto floats = [](const Shape& shape) { return allocate(DType::f32, shape); };
  const auto refuses = [&](const char* text, const View& a, const View& b, const View& c,
                           const GemmOptions& options = {}) {
    EXPECT_THAT(
        [&] {
          b.shape().rank() == 1 ? gemv(queue, a, b, c, options) : gemm(queue, a, b, c, options);
        },
        ThrowsMessage<InputError>(HasSubstr(text)));
  };
  const View square = floats({2, 2});
  refuses("A is 2x3 and B is 4x5", floats({2, 3}), floats({4, 5}), floats({2, 5}));
  refuses("A is 2x3 before transposing and B is 3x5", floats({2, 3}), floats({3, 5}),
          floats({2, 5}), {.transpose_a = Transpose::transpose});
  refuses("C is 2x4, but the product is 2x5", floats({2, 3}), floats({3, 5}), floats({2, 4}));
  refuses("A is 3x2x2 and B is 4x2x2", floats({3, 2, 2}), floats({4, 2, 2}), floats({3, 2, 2}));
  refuses("y is 3, but the product is 2", square, floats({2}), floats({3}));
  refuses("A is f32, B is f64", square, allocate(DType::f64, {2, 2}), square);
  refuses("not i32", allocate(DType::i32, {2, 2}), square, square);
  refuses("alpha is complex", square, square, square, {.alpha = {0, 1}});
  refuses("overlap", square, square, View{square.data(), DType::f32, {2, 2}, {0, 4}});
  refuses("the cublas engine needs a cuda device", square, square, square,
          {.engine = Engine::cublas});
  EXPECT_THAT([] { parse_engine("blis"); }, ThrowsMessage<InputError>(HasSubstr("native, cblas")));
  float element = 0;
  EXPECT_THAT([&] { matrix(&element, 5, 3, Order::column_major, 4); },
              ThrowsMessage<InputError>(HasSubstr("a column has 5")));
}

TEST(VerifyingProducts, FindsOneWrongElementInQuadraticTime) {
  Queue queue{"cpu"};
  Dice dice{2};
  for (int round = 0; round < 6; ++round) {
    const View a = random_numbers(DType::f32, {900, 800}, dice, round % 2 == 1);
    const View b = random_numbers(DType::f32, {800, 1000}, dice, round % 2 == 1);
    Floats c(900 * 1000);
    gemm(queue, a, b, view(c, {900, 1000})).wait();
    EXPECT_TRUE(verify(a, b, view(c, {900, 1000})).passed());
    std::int64_t at = dice.below(std::ssize(c));
    while (!std::isfinite(c[at])) at = dice.below(std::ssize(c));
    // Twice the bound, or what the bound never allows.
    c[at] += round < 4 ? 0.02F : nan;
    const Verification found = verify(a, b, view(c, {900, 1000}));
    ASSERT_TRUE(found.first) << round;
    EXPECT_THAT(found.first->index, ElementsAre(at / 1000, at % 1000));
  }
}

}  // namespace
}  // namespace heddle::test
