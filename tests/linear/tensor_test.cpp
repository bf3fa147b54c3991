// The tensor engine beside cuBLAS's SGEMM, both against a product in f64.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

double normal(Dice& dice) {
  return std::sqrt(-2 * std::log1p(-dice.fraction())) *
         std::cos(2 * std::numbers::pi * dice.fraction());
}

/// Fills a row of A, or a column of B if `right`.
using MakeLine = std::function<void(std::span<float> line, bool right, Dice& dice)>;

struct Input {
  const char* name;
  /// Whether the tensor cores must take it, must not, or may do either.
  std::optional<bool> on_tensor_cores;
  MakeLine make;
};

template <class Draw>
MakeLine each(Draw draw) {
  return [=](std::span<float> line, bool /*right*/, Dice& dice) {
    for (float& value : line) value = static_cast<float>(draw(dice));
  };
}

/// Each term of a sum is nearly undone by the one `distance` further on.
MakeLine cancelling(std::size_t (*distance)(std::size_t)) {
  return [=](std::span<float> line, bool right, Dice& dice) {
    const std::size_t apart = distance(line.size());
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i] = static_cast<float>(i / apart % 2 == 0
                                       ? normal(dice)
                                       : line[i - apart] * (right ? 1 : 1e-3 * normal(dice) - 1));
    }
  };
}

const std::vector<Input> inputs{
    {"normal", true, each(normal)},
    {"all positive", true, each([](Dice& dice) { return dice.fraction(); })},
    {"near 1", true, each([](Dice& dice) { return 1 + dice.fraction() / 100; })},
    {"log-normal", true, each([](Dice& dice) { return std::exp(normal(dice)); })},
    {"rectified", true,
     [](std::span<float> line, bool right, Dice& dice) {
       for (float& value : line)
         value = static_cast<float>(std::max(normal(dice), right ? -9.0 : 0.0));
     }},
    {"wide range, 1e2", std::nullopt,
     each([](Dice& dice) { return std::pow(1e2, dice.fraction()); })},
    {"wide range, 1e4", std::nullopt,
     each([](Dice& dice) { return std::pow(1e4, dice.fraction()); })},
    {"wide range, 1e12", false,
     each([](Dice& dice) { return normal(dice) * std::pow(1e12, dice.fraction() - 0.5); })},
    {"lines scaled by up to 1e9", true,
     [](std::span<float> line, bool /*right*/, Dice& dice) {
       const double scale = std::pow(1e9, 2 * dice.fraction() - 1);
       for (float& value : line) value = static_cast<float>(normal(dice) * scale);
     }},
    {"k scaled by up to 1e6", false,
     [](std::span<float> line, bool right, Dice& dice) {
       for (std::size_t i = 0; i < line.size(); ++i)
         line[i] = static_cast<float>(normal(dice) * std::pow(right ? 0.1 : 10, i % 7));
     }},
    {"subnormal", false,
     [](std::span<float> line, bool right, Dice& dice) {
       for (float& value : line) value = static_cast<float>(normal(dice) * (right ? 1e30 : 1e-40));
     }},
    {"halves cancel", true, cancelling([](std::size_t count) { return count / 2; })},
    {"neighbours cancel", false, cancelling([](std::size_t) { return std::size_t{1}; })},
};

class TensorCores : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (device().info().version != "compute capability 9.0")
      GTEST_SKIP() << "it needs a Hopper card";
  }

  template <class T>
  static std::vector<T> product(const std::vector<T>& a, const std::vector<T>& b, std::int64_t k,
                                Engine engine) {
    const std::int64_t side = std::ssize(a) / k;
    std::vector<T> c(side * side);
    Queue queue{device()};
    gemm(queue, view(a, {side, k}), view(b, {side, k}), view(c, {side, side}),
         {.transpose_b = Transpose::transpose, .engine = engine})
        .wait();
    return c;
  }

  static std::vector<float> drawn(const Input& input, std::int64_t side, std::int64_t k,
                                  bool right) {
    Dice dice{right};
    std::vector<float> values(side * k);
    for (std::int64_t line = 0; line < side; ++line)
      input.make(std::span{values}.subspan(line * k, k), right, dice);
    return values;
  }

  static void expect_accuracy_of_sgemm(std::int64_t side, std::int64_t k) {
    for (const Input& input : inputs) {
      const std::vector<float> a = drawn(input, side, k, false), b = drawn(input, side, k, true);
      std::array wide{std::vector<double>(a.begin(), a.end()),
                      std::vector<double>(b.begin(), b.end())};
      const std::vector<double> exact = product(wide[0], wide[1], k, Engine::cublas);
      for (auto& values : wide)
        std::ranges::transform(values, values.begin(), [](double v) { return std::abs(v); });
      const std::vector<double> magnitudes = product(wide[0], wide[1], k, Engine::cublas);
      const auto errors = [&](const std::vector<float>& c) {
        double worst = 0, squares = 0, total = 0;
        for (std::size_t i = 0; i < c.size(); ++i) {
          worst = std::max(worst, std::abs(c[i] - exact[i]) / magnitudes[i]);
          squares += (c[i] - exact[i]) * (c[i] - exact[i]);
          total += exact[i] * exact[i];
        }
        return std::pair{worst, std::sqrt(squares / total)};
      };
      const std::vector<float> made = product(a, b, k, Engine::tensor);
      const auto [worst, frobenius] = errors(made);
      const auto [sgemm_worst, sgemm_frobenius] = errors(product(a, b, k, Engine::cublas));
      // The tensor cores never take values this large, and a power of two changes no other bits.
      const auto times = [](std::vector<float> values, float factor) {
        for (float& value : values) value *= factor;
        return values;
      };
      const bool used = times(made, 0x1p56F) != product(times(a, 0x1p56F), b, k, Engine::tensor);
      fmt::print("| {} | {} | {} | {} | {:.2g} | {:.2f} | {:.2g} | {:.2f} |\n", input.name, side, k,
                 used ? "yes" : "no", worst, worst / sgemm_worst, frobenius,
                 frobenius / sgemm_frobenius);
      EXPECT_LE(worst, 1.5 * sgemm_worst) << input.name;
      EXPECT_LE(frobenius, 1.5 * sgemm_frobenius) << input.name;
      EXPECT_EQ(used, input.on_tensor_cores.value_or(used)) << input.name;
    }
  }
};

// cuBLAS is most accurate where it cuts k, as it does for sides that fill its last wave badly.
TEST_P(TensorCores, MatchSgemmOnShortSums) { expect_accuracy_of_sgemm(1536, 512); }
TEST_P(TensorCores, MatchSgemmOnLongSums) { expect_accuracy_of_sgemm(1536, 4096); }
TEST_P(TensorCores, MatchSgemmOnFewTiles) { expect_accuracy_of_sgemm(768, 8192); }
TEST_P(TensorCores, MatchSgemmOnSquareMatrices) { expect_accuracy_of_sgemm(2048, 2048); }

TEST_P(TensorCores, MultiplyWholeNumbersExactly) {
  for (const auto& [left, right] : {std::pair{170, 170}, {15'000, 2}}) {
    const auto below = [](int limit) {
      return Input{"", {}, each([=](Dice& dice) { return dice.below(limit); })};
    };
    const std::vector<float> a = drawn(below(left), 300, 512, false),
                             b = drawn(below(right), 300, 512, true);
    EXPECT_TRUE(product(a, b, 512, Engine::tensor) == product(a, b, 512, Engine::cublas)) << left;
  }
}

TEST_P(TensorCores, LeaveAnIdentityExact) {
  constexpr std::int64_t side = 640;
  const std::vector<float> a = drawn(inputs.front(), side, side, false);
  std::vector<float> identity(side * side);
  for (std::int64_t i = 0; i < side; ++i) identity[i * side + i] = 1;
  EXPECT_TRUE(product(a, identity, side, Engine::tensor) == a);
}

TEST_P(TensorCores, Conform) {
  Queue queue{device()};
  for (int index = 6000; index < 6000 + scaled(150); ++index) {
    EXPECT_TRUE(product_conforms(
        index, {.side = 700, .dtypes = {DType::f32}, .engine = Engine::tensor, .more_k = 512},
        queue, device()));
  }
}

INSTANTIATE_TEST_SUITE_P(, TensorCores, testing::Values("cuda"), device_label);

}  // namespace
}  // namespace heddle::test
