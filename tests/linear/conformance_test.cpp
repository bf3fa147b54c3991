// The seeded tables of products and vector ops on every device, engine and instruction set.
#include <gmock/gmock.h>

#include "support/instruction_sets.hpp"
#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

class LinearConformance : public OnEachDevice {
 protected:
  static int length(int usual, int if_emulated) {
    return scaled(is_emulated() ? if_emulated : usual);
  }

  static void expect_products(int first, int count, const ProductLimits& limits) {
    Queue queue{device()};
    for (int index = first; index < first + count; ++index)
      EXPECT_TRUE(product_conforms(index, limits, queue, device()));
  }
};

TEST_P(LinearConformance, SmallProducts) {
  expect_products(0, length(600, 20),
                  {.side = setting("HEDDLE_TEST_SIDE", 100), .engine = Engine::native});
}

TEST_P(LinearConformance, LargeProducts) {
  expect_products(1000, length(40, 4), {.side = 1500, .engine = Engine::native});
}

TEST_P(LinearConformance, TheDefaultEngine) { expect_products(2000, length(60, 4), {.side = 700}); }

TEST_P(LinearConformance, TheVendorsLibrary) {
  const std::string& id = device().id();
  const Engine engine =
      id == "cpu" ? Engine::cblas : (id.starts_with("cuda") ? Engine::cublas : Engine::clblast);
  try {
    Queue queue{device()};
    float one = 1;
    gemm(queue, view(&one, {1, 1}), view(&one, {1, 1}), view(&one, {1, 1}),
         {.alpha = 0, .engine = engine})
        .wait();
  } catch (const DeviceError& error) {
    if (is_required(name_of(engine))) FAIL() << error.what();
    GTEST_SKIP() << error.what();
  }
  ProductLimits limits{.side = 150, .engine = engine};
  if (is_emulated()) limits.dtypes = {DType::c64};
  expect_products(3000, length(300, 12), limits);
}

TEST_P(LinearConformance, VectorOps) {
  Queue queue{device()};
  for (int index = 0; index < length(400, 60); ++index) {
    const std::int64_t side = setting("HEDDLE_TEST_SIDE", index % 7 == 0 ? 1500 : 200);
    EXPECT_TRUE(vector_ops_conform(index, side * side, queue, device()));
  }
}

INSTANTIATE_TEST_SUITE_P(, LinearConformance, testing::ValuesIn(device_ids()), device_label);

TEST(InstructionSets, EachConformsInLinearAlgebra) {
  const Device cpu{"cpu"};
  Queue queue{cpu};
  with_each_instruction_set([&] {
    for (int index = 4000; index < 4000 + scaled(200); ++index) {
      EXPECT_TRUE(product_conforms(index, {.side = index % 10 == 0 ? 300 : 80}, queue, cpu));
      EXPECT_TRUE(vector_ops_conform(index, 5000, queue, cpu));
    }
  });
}

TEST(Reference, PassesItsOwnCheckInLinearAlgebra) {
  const Device reference{"reference"};
  Queue queue{reference};
  for (int index = 5000; index < 5100; ++index) {
    EXPECT_TRUE(product_conforms(index, {.side = 40}, queue, reference));
    EXPECT_TRUE(vector_ops_conform(index, 500, queue, reference));
  }
}

TEST(TheSuite, CatchesWrongProducts) {
  const Device cpu{"cpu"};
  Queue queue{cpu};
  const auto caught = [&](const char* finding, const std::function<void(const View&)>& damage) {
    int count = 0;
    for (int index = 0; index < 40; ++index) {
      const auto result =
          product_conforms(index, {.side = 30, .dtypes = {DType::f32}}, queue, cpu, damage);
      count += std::string_view{result.message()}.contains(finding);
    }
    return count;
  };
  // Some of the products are empty.
  EXPECT_GT(
      caught("reference",
             [](const View& c) { std::fill_n(c.data(), c.bytes() > 0 ? 4 : 0, std::byte{0x47}); }),
      30);
  EXPECT_GT(caught("outside", [](const View& c) { c.location().base[0] = {}; }), 30);
}

}  // namespace
}  // namespace heddle::test
