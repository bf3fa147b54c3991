// Vector ops with answers worked out by hand.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Vector : public OnEachDevice {
 protected:
  template <class T>
  static double reduced(Reduction kind, const std::vector<T>& values) {
    Queue queue{device()};
    const ConstView x = view(values, {std::ssize(values)});
    const double result = reduce(queue, kind, x, x);
    EXPECT_TRUE(verify(kind, x, x, result).passed());
    return result;
  }
};

TEST_P(Vector, ElementwiseOpsGiveTheirDefinitions) {
  Queue queue{device()};
  const std::vector<float> x{1, 2, 1 + 0x1p-12F};
  const std::vector<float> y{10, 20, -1};
  std::vector<float> out(3);
  add(queue, view(x, {3}), view(y, {3}), view(out, {3})).wait();
  EXPECT_THAT(out, ElementsAre(11, 22, 0x1p-12F));
  sub(queue, view(x, {3}), view(y, {3}), view(out, {3})).wait();
  EXPECT_THAT(out, ElementsAre(-9, -18, 2 + 0x1p-12F));
  mul(queue, view(x, {3}), view(y, {3}), view(out, {3})).wait();
  EXPECT_THAT(out, ElementsAre(10, 40, -x[2]));
  // A product that was rounded first would lose the last bit.
  axpy(queue, x[2], view(x, {3}), view(y, {3}), view(out, {3})).wait();
  EXPECT_EQ(out[2], 0x1p-11F + 0x1p-24F);
}

TEST_P(Vector, AnOutputMayOverlapItsInputs) {
  Queue queue{device()};
  Dice dice{1};
  constexpr std::int64_t count = 300'000;
  const View original = random_numbers(DType::f32, {count + 2}, dice);
  for (const View& all :
       {allocate(DType::f32, {count + 2}), allocate(device(), DType::f32, {count + 2})}) {
    copy(queue, original, all);
    add(queue, all.slice(0, 0, count), all.slice(0, 2, count), all.slice(0, 1, count)).wait();
    EXPECT_TRUE(verify(Elementwise::add, original.slice(0, 0, count), original.slice(0, 2, count),
                       all.slice(0, 1, count))
                    .passed());
  }
}

TEST_P(Vector, LongSumsStayAccurate) {
  const std::vector<float> tenths(30'000'000, 0.1F);
  EXPECT_NEAR(reduced(Reduction::sum, tenths), 3e7 * 0.1F, 3e6 * 3e-7);
  EXPECT_NEAR(reduced(Reduction::dot, tenths), 3e7 * 0.1F * 0.1F, 3e5 * 3e-7);
}

TEST_P(Vector, ReducesMoreThanTwoToTheThirtyOneElements) {
  if (is_emulated()) GTEST_SKIP() << "too slow there";
  Queue queue{device()};
  const View one = allocate(device(), DType::f64, {1});
  fill(queue, one, 1.0);
  EXPECT_EQ(sum(queue, ConstView{one.location(), DType::f64, {(1LL << 31) + 5}, {0}}), 0x1p31 + 5);
}

TEST_P(Vector, NormsNeitherOverflowNorUnderflow) {
  for (const int exponent : {-149, -130, -80, -31, 0, 62, 100, 125}) {
    EXPECT_EQ(
        reduced<float>(Reduction::norm, {std::ldexp(3.0F, exponent), std::ldexp(-4.0F, exponent)}),
        std::ldexp(5.0, exponent));
  }
  for (const int exponent : {-1074, -700, -251, 0, 510, 1021}) {
    EXPECT_EQ(
        reduced<double>(Reduction::norm, {std::ldexp(3.0, exponent), std::ldexp(-4.0, exponent)}),
        std::ldexp(5.0, exponent));
  }
  // Only the sum overflows here.
  EXPECT_EQ(reduced(Reduction::norm, std::vector<float>(1 << 20, 0x1p56F)), 0x1p66);
  EXPECT_EQ(reduced<float>(Reduction::norm, {}), 0);
}

TEST_P(Vector, ExtremesSeeNanAndTheSignOfZero) {
  for (const std::size_t at : {0, 70, 99'999}) {
    std::vector<float> zeros(100'000, 0);
    zeros[at] = -0.0F;
    EXPECT_TRUE(std::signbit(reduced(Reduction::min, zeros)));
    EXPECT_FALSE(std::signbit(reduced(Reduction::max, zeros)));
    zeros[at] = std::numeric_limits<float>::quiet_NaN();
    EXPECT_TRUE(std::isnan(reduced(Reduction::min, zeros)));
    EXPECT_TRUE(std::isnan(reduced(Reduction::max, zeros)));
  }
  EXPECT_EQ(reduced<double>(Reduction::max, {-3, -2, -5}), -2);
  EXPECT_EQ(reduced<double>(Reduction::min, {3, 2, 5}), 2);
}

TEST_P(Vector, AResultMayStayOnTheDevice) {
  Queue queue{device()};
  Array<float> x{device(), {100'000}};
  Array<float> totals{device(), {2}};
  fill(queue, x, 2.0F);
  const Sequence both = queue.record([&] {
    reduce(queue, Reduction::dot, x, x, totals.view().slice(0, 0, 1));
    reduce(queue, Reduction::sum, x, {}, totals.view().slice(0, 1, 1));
    EXPECT_THROW(sum(queue, x), InputError);
  });
  queue.replay(both);
  EXPECT_EQ(sum(queue, totals), 600'000);
}

INSTANTIATE_TEST_SUITE_P(, Vector, testing::ValuesIn(device_ids()), device_label);

TEST(VectorArguments, ErrorsNameTheCause) {
  Queue queue{"cpu"};
  const View three = allocate(DType::f32, {3});
  EXPECT_THAT([&] { add(queue, three, allocate(DType::f32, {4}), three); },
              ThrowsMessage<InputError>("add: x is 3 f32, but y is 4 f32"));
  EXPECT_THAT([&] { dot(queue, three, allocate(DType::f64, {3})); },
              ThrowsMessage<InputError>("dot: x is 3 f32, but y is 3 f64"));
  EXPECT_THAT([&] { sum(queue, allocate(DType::i32, {3})); },
              ThrowsMessage<InputError>(HasSubstr("not i32")));
  EXPECT_THAT([&] { min(queue, three.slice(0, 0, 0)); },
              ThrowsMessage<InputError>("min: the array is empty"));
}

TEST(VerifyingVectors, RefusesWhatIsWrong) {
  const std::vector<float> x{3, 4};
  const std::vector<float> off{6, std::nextafter(8.0F, 9.0F)};
  EXPECT_EQ(verify(Elementwise::add, view(x, {2}), view(x, {2}), view(off, {2})).mismatches, 1);
  EXPECT_TRUE(verify(Reduction::norm, view(x, {2}), {}, 5).passed());
  EXPECT_FALSE(verify(Reduction::norm, view(x, {2}), {}, 5.0001).passed());
  EXPECT_FALSE(verify(Reduction::max, view(x, {2}), {}, 3).passed());
}

}  // namespace
}  // namespace heddle::test
