// The seeded case table on every device and every instruction set.
#include <hwy/targets.h>

#include <cmath>
#include <cstring>
#include <set>

#include "cpu/tile.hpp"
#include "ops/pipeline_state.hpp"
#include "support/devices.hpp"
#include "support/filter_cases.hpp"

namespace heddle::test {
namespace {

class Conformance : public OnEachDevice {
 protected:
  static void expect_all(int first, int count, std::int64_t longest_side) {
    Queue queue{device()};
    // Compiling takes most of a GPU's time, so the CPU can afford many more cases.
    const int length =
        scaled(device().id() == "cpu" ? 5 * count : (is_emulated() ? count * 2 / 3 : count));
    for (const FilterCase& test : filter_cases(first, length, longest_side)) {
      EXPECT_TRUE(conforms(test, device(), run_on(queue)));
    }
  }
};

TEST_P(Conformance, TinyImagesFirstHalf) { expect_all(0, 30, 90); }
TEST_P(Conformance, TinyImagesSecondHalf) { expect_all(30, 30, 90); }
TEST_P(Conformance, ImagesOfSeveralTilesAndBands) { expect_all(1000, 6, 900); }
TEST_P(Conformance, LargeImages) { expect_all(2000, 2, 2900); }

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(device_ids()), device_label);

TEST(InstructionSets, EachConforms) {
  Queue queue{"cpu"};
  std::set<std::string> used;
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const auto with_this_target = [&](const auto& action) {
      hwy::SetSupportedTargetsForTest(targets & -targets);
      action();
      hwy::SetSupportedTargetsForTest(0);
    };
    bool is_new = false;
    with_this_target([&] { is_new = used.insert(cpu::row_kernels().instruction_set).second; });
    if (!is_new) continue;
    const RunFilter run = [&](auto&&... arguments) {
      with_this_target([&] { run_on(queue)(arguments...); });
    };
    for (const FilterCase& test : filter_cases(3000, scaled(120), 100)) {
      EXPECT_TRUE(conforms(test, Device{"cpu"}, run)) << hwy::TargetName(targets & -targets);
    }
  }
  EXPECT_TRUE(used.contains(cpu::row_kernels().instruction_set));
}

// The planner picks these only for images far larger than the cache.
TEST(CpuTiles, ConformInEveryFlowAndSize) {
  std::uint32_t round = 0;
  const RunFilter run = [&](const Pipeline& pipeline, const ConstView& input, const View& output) {
    const Shape& shape = input.shape();
    const FilterPlan& plan = pipeline.state().plan(static_cast<int>(shape[2]));
    const cpu::RowKernels& kernels = cpu::row_kernels();
    const auto flow = input.is_dense(1) && output.is_dense(1) ? static_cast<cpu::Flow>(++round % 3)
                                                              : cpu::Flow::on_demand;
    const cpu::Steps steps{plan.before, plan.stencils, plan.input_channels, plan.output_channels};
    const cpu::FilterJob job{steps,  kernels, input,
                             output, flow,    std::int64_t{kernels.block_rows} * (1 + round % 5)};
    const std::int64_t columns = cpu::needs_whole_rows(steps) ? shape[1] : 1 + round * 97 % 400;
    const std::int64_t rows = 5 + round * 13 % 90;
    for (std::int64_t y = 0; y < shape[0]; y += rows) {
      for (std::int64_t x = 0; x < shape[1]; x += columns) {
        cpu::run_tile(job, {x, std::min(x + columns, shape[1])}, {y, std::min(rows, shape[0] - y)});
      }
    }
  };
  for (FilterCase& test : filter_cases(3500, scaled(120), 700)) {
    test.shape = test.shape.with(0, std::min<std::int64_t>(test.shape[0], 40));
    EXPECT_TRUE(conforms(test, Device{"cpu"}, run));
  }
}

TEST(Reference, PassesItsOwnCheck) {
  Queue queue{"reference"};
  for (const FilterCase& test : filter_cases(4000, 60, 20)) {
    const View input = random_image(test.input_type, test.shape, 1, test.extreme);
    const View output = allocate(test.output_type, test.pipeline.output_shape(test.shape));
    filter(queue, test.pipeline, input, output).wait();
    EXPECT_TRUE(verify(test.pipeline, input, output).passed()) << test.description;
  }
}

TEST(TheSuite, CatchesWrongExecutors) {
  Queue queue{"cpu"};
  const FilterCase test{"blur", Pipeline{}.gaussian(1), {20, 30, 3}};
  const auto message_with = [&](const std::function<void(const ConstView&, const View&)>& damage) {
    return std::string{
        conforms(test, Device{"cpu"},
                 [&](const Pipeline& pipeline, const ConstView& input, const View& output) {
                   run_on(queue)(pipeline, input, output);
                   damage(input, output);
                 })
            .message()};
  };
  const auto first_sample = [](const ConstView& image) -> float& {
    return *reinterpret_cast<float*>(const_cast<std::byte*>(image.data()));
  };
  const auto expect_caught = [&](const char* finding, const auto& damage) {
    EXPECT_NE(message_with(damage).find(finding), std::string::npos) << finding;
  };
  EXPECT_EQ(message_with([](auto&, auto&) {}), "");
  expect_caught("reference", [&](auto& input, auto& output) {
    run_on(queue)(Pipeline{}.gaussian(1, Border::reflect), input, output);
  });
  expect_caught("reference", [&](auto&, auto& output) { first_sample(output) *= 1.0001F; });
  expect_caught("bits", [&](auto&, auto& output) {
    first_sample(output) = std::nextafter(first_sample(output), 1e9F);
  });
  expect_caught("outside", [](auto&, auto& output) { output.data()[output.bytes()] = {}; });
  expect_caught("input", [&](auto& input, auto&) { first_sample(input) += 1; });
}

}  // namespace
}  // namespace heddle::test
