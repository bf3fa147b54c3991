// GPU kernels in the shapes that only large images or other devices would give them.
#include <gmock/gmock.h>

#include "core/os.hpp"
#include "gpu/device_copy.hpp"
#include "gpu/filter_passes.hpp"
#include "gpu/filter_program.hpp"
#include "ops/pipeline_state.hpp"
#include "support/devices.hpp"
#include "support/filter_cases.hpp"

extern "C" void heddle_compile_cuda(const std::string& source, int capability, std::string& binary);

namespace heddle::test {
namespace {

using gpu::SizeClass;

class GpuKernels : public OnEachDevice {
 protected:
  static void expect_all(int first, int count, SizeClass size, const gpu::Overrides& overrides) {
    gpu::Resources& resources = static_cast<gpu::Backend&>(device().backend()).resources();
    gpu::Workspace workspace{resources.buffers, resources.context->make_stream()};
    const RunFilter run = [&](const Pipeline& pipeline, const ConstView& input,
                              const View& output) {
      const FilterOp op{pipeline, input, output};
      const gpu::Region source = gpu::region_of(input);
      const gpu::Region result = gpu::region_of(output);
      gpu::Situation situation = gpu::situation_of(op, source, result);
      situation.size = size;
      const auto kernels = std::make_shared<gpu::FilterKernels>(
          op.plan(), situation, resources.info, resources.context->traits(), resources.kernels,
          nullptr, overrides);
      const gpu::FilterProgram program{op.plan(), kernels, resources.buffers, workspace.stream()};
      // In three parts, as bands of a larger image would be.
      const std::int64_t height = input.shape()[0];
      for (std::int64_t part = 0; part < 3; ++part) {
        const Rows rows{height * part / 3, height * (part + 1) / 3 - height * part / 3};
        if (rows.count > 0) program.run(input.shape(), source, result, rows, workspace, nullptr);
      }
      workspace.stream().finish();
    };
    for (FilterCase& test : filter_cases(first, scaled(count), setting("HEDDLE_TEST_SIDE", 330))) {
      test.input_on_device = test.output_on_device = true;
      test.verifiable = false;
      EXPECT_TRUE(conforms(test, device(), run));
    }
  }
};

TEST_P(GpuKernels, WithLargeTiles) { expect_all(5004, 12, SizeClass::large, {}); }
TEST_P(GpuKernels, WithLongCoordinates) { expect_all(6000, 3, SizeClass::huge_side, {}); }
TEST_P(GpuKernels, WithEveryWindowWide) { expect_all(7008, 4, SizeClass::small, {.wide = true}); }
TEST_P(GpuKernels, WithGroupsOfEightThreads) {
  expect_all(8004, 3, SizeClass::tiny, {.threads = 8});
}

INSTANTIATE_TEST_SUITE_P(, GpuKernels, testing::ValuesIn(gpu_ids()), device_label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(GpuKernels);

gpu::Target h100(SizeClass size) {
  return {driver::Dialect::cuda, 227 << 10, 228 << 10, 132, 1024, 950, size};
}

std::vector<gpu::Pass> passes_for(const FilterCase& test, const gpu::Target& target,
                                  int alignment) {
  const FilterPlan& plan = test.pipeline.state().plan(static_cast<int>(test.shape[2]));
  const auto format = [&](DType dtype, int channels) {
    return gpu::Format{dtype, std::min(alignment, gpu::quad_alignment(dtype, channels))};
  };
  return gpu::plan_passes(plan, format(test.input_type, plan.input_channels),
                          format(test.output_type, plan.output_channels), target);
}

TEST(GpuPlanner, FusesAnEdgeDetectorIntoOneLaunch) {
  const FilterCase test{
      "", Pipeline{}.gray().gaussian(1.5).sobel().threshold(80), {1, 1, 3}, DType::u8, DType::u8};
  for (const SizeClass size : {SizeClass::tiny, SizeClass::medium, SizeClass::large}) {
    EXPECT_EQ(passes_for(test, h100(size), 16).size(), 1);
  }
}

TEST(GpuPlanner, NewWeightsNeedNoNewKernel) {
  const auto source = [](double sigma, float level) {
    return passes_for({"", Pipeline{}.gaussian(sigma, 9).threshold(level), {1, 1, 1}},
                      h100(SizeClass::large), 16)
        .at(0)
        .source;
  };
  EXPECT_EQ(source(1.0, 10), source(1.7, 99));
}

TEST(GpuPlanner, StaysWithinTheLimitsOfASmallDevice) {
  const gpu::Target small{driver::Dialect::opencl, 16 << 10, 16 << 10, 8, 64, 200,
                          SizeClass::large};
  for (const FilterCase& test : filter_cases(9000, 100, 16)) {
    for (const gpu::Pass& pass : passes_for(test, small, 1)) {
      EXPECT_LE(pass.local_bytes, small.group_local_bytes) << test.description;
      EXPECT_LE(pass.threads, small.max_threads) << test.description;
      EXPECT_LE(pass.argument_weights, small.max_weights) << test.description;
    }
  }
}

TEST(Nvrtc, CompilesTheKernels) {
  decltype(&heddle_compile_cuda) compile = nullptr;
  try {
    compile =
        reinterpret_cast<decltype(compile)>(os::plugin_symbol("nvrtc", "heddle_compile_cuda"));
  } catch (const Error& error) {
    if (is_required("nvrtc")) FAIL() << error.what();
    GTEST_SKIP() << error.what();
  }
  std::vector sources{gpu::DeviceCopy::source({16, 1, 3, false, true}, driver::Dialect::cuda, 128),
                      gpu::DeviceCopy::source({2, 2, 1, true, false}, driver::Dialect::cuda, 128)};
  for (int index = 0; index < scaled(24); ++index) {
    const FilterCase test = filter_cases(index, 1, 16).front();
    for (const gpu::Pass& pass : passes_for(test, h100(static_cast<SizeClass>(index % 5)),
                                            std::array{16, 1, 0}[index % 3])) {
      sources.push_back(pass.source);
    }
  }
  for (const std::string& source : sources) {
    std::string binary;
    compile(source, 90, binary);
    EXPECT_THAT(binary, testing::StartsWith("\177ELF"));
  }
  std::string binary;
  EXPECT_THAT([&] { compile("no such code", 90, binary); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("kernel.cu(1)")));
}

}  // namespace
}  // namespace heddle::test
