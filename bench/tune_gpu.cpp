// Times many launch shapes for typical filters, beside the planner's own choice, as CSV. The costs
// in src/gpu were fitted to its output.
//
//   tune_gpu DEVICE [VARIANTS_PER_CASE [SEED [NAME_PART]]]
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "core/parallel.hpp"
#include "gpu/filter_program.hpp"
#include "heddle/heddle.hpp"

namespace {

using namespace heddle;

struct Case {
  std::string name;
  Pipeline pipeline;
  Shape shape;
  DType dtype;
};

std::vector<Case> cases() {
  const auto dense = [](std::int64_t side) {
    return Pipeline{}.correlate(
        {side, side, std::vector(side * side, 1.0F / static_cast<float>(side * side))});
  };
  const auto blur = [](std::int64_t side) {
    return Pipeline{}.gaussian(static_cast<double>(side) / 5, side);
  };
  const Pipeline edges = Pipeline{}.gray().gaussian(1, 5).sobel().threshold(80);
  const Pipeline chain = blur(9).sobel().box(5);
  using enum DType;
  std::vector<Case> all;
  const auto add = [&](std::string_view name, const Pipeline& pipeline, const Shape& shape,
                       DType dtype) {
    all.push_back(
        {fmt::format("{} {} {}", name, to_string(shape), name_of(dtype)), pipeline, shape, dtype});
  };
  for (const int side : {3, 7, 11, 15, 31})
    add(fmt::format("dense{}", side), dense(side), {4096, 4096}, f32);
  for (const int side : {7, 15, 31, 63})
    add(fmt::format("blur{}", side), blur(side), {4096, 4096}, f32);
  add("blur5", blur(5), {2160, 3840, 4}, u8);
  add("sobel", Pipeline{}.sobel(), {2160, 3840, 4}, u8);
  add("edges", edges, {2160, 3840, 3}, u8);
  add("blur3", blur(3), {4000, 6001}, u8);
  add("blur3", blur(3), {2000, 3001, 4}, f32);
  add("dense3", dense(3), {3000, 4001}, f32);
  add("dense5", dense(5), {2000, 3001, 3}, u16);
  add("dense11", dense(11), {2000, 3001, 3}, u8);
  for (const int side : {5, 15, 45})
    add(fmt::format("blur{}", side), blur(side), {2000, 3001, 3}, u8);
  add("chain", chain, {2000, 3001, 3}, u16);
  add("dense3", dense(3), {512, 1014}, f32);
  add("blur15", blur(15), {600, 801, 3}, u8);
  add("dense21", dense(21), {600, 801}, f32);
  add("edges", edges, {700, 1001, 3}, u8);
  add("blur41", blur(41), {700, 1001, 4}, f32);
  add("blur31", blur(31), {300, 351, 3}, u16);
  add("dense5", dense(5), {300, 351, 4}, u8);
  add("dense45", dense(45), {300, 351, 3}, u8);
  add("blur11", blur(11), {110, 141, 3}, u8);
  add("dense21", dense(21), {110, 141}, f32);
  add("chain", chain, {110, 141, 4}, u16);
  return all;
}

gpu::Overrides random_overrides(std::mt19937& engine, const Case& test) {
  const auto pick = [&](std::initializer_list<int> values) {
    return values.begin()[engine() % values.size()];
  };
  const bool large = gpu::size_class_of(test.shape[0], test.shape[1]) == gpu::SizeClass::large;
  const std::int64_t halo = test.pipeline.halo().x;
  gpu::Overrides overrides;
  overrides.wide = halo > 3 && engine() % (halo > 9 ? 2 : 5) == 0;
  overrides.threads = pick({128, 256});
  if (*overrides.wide) {
    overrides.threads = pick({64, 128, 256});
    overrides.run = large ? pick({8, 16, 32}) : pick({4, 8, 16});
    overrides.tile_height = pick({16, 32, 32, 64});
    return overrides;
  }
  overrides.tile_width = large ? pick({32, 64, 64, 128, 128, 256}) : pick({16, 32, 64, 128});
  overrides.tile_height = large ? pick({8, 16, 16, 32, 32, 64}) : pick({8, 8, 16, 32});
  overrides.longest_whole_separable = pick({3, 7});
  overrides.shifted = engine() % 2 == 0;
  if (engine() % 4 == 0) overrides.block_height = pick({2, 4, 8});
  return overrides;
}

std::string describe(const gpu::Overrides& o, const gpu::FilterProgram& program) {
  std::string text;
  for (const auto& value : std::initializer_list<std::optional<int>>{
           o.wide, o.threads, o.tile_width, o.tile_height, o.block_height,
           o.longest_whole_separable, o.shifted, o.run}) {
    text += value ? fmt::format("{},", *value) : ",";
  }
  for (const gpu::Pass& pass : program.passes()) {
    text += fmt::format("[{} {}x{} t{} {}K]", pass.window_weights == 0 ? "fused" : "wide",
                        pass.tile_width, pass.tile_height, pass.threads, pass.local_bytes >> 10);
  }
  return text;
}

/// The best of a few batches, per call.
double microseconds(driver::Stream& stream, const std::function<void()>& call) {
  constexpr int calls = 10;
  const std::function<void()> batch = [&] {
    for (int i = 0; i < calls; ++i) call();
  };
  // A graph keeps the host's own time out of a small kernel's.
  const auto graph = stream.capture(batch);
  double best = 1e9;
  for (int round = 0; round < 4; ++round) {
    best = std::min(best,
                    stream.time([&] { graph ? stream.launch(*graph) : batch(); })->times().seconds);
  }
  return best * 1e6 / calls;
}

void tune(const Device& device, const Case& test, int variants, std::mt19937& engine) {
  gpu::Resources& resources = static_cast<gpu::Backend&>(device.backend()).resources();
  const View host = allocate(test.dtype, test.shape);
  const std::span words{reinterpret_cast<std::uint32_t*>(host.data()),
                        static_cast<std::size_t>(host.bytes() / 4)};
  // Random samples of each type, and as floats neither huge nor subnormal.
  std::minstd_rand quick{1};
  std::ranges::generate(words, [&] {
    return test.dtype == DType::f32 ? 0x42000000 | (quick() & 0xffffff) : quick() * 2654435761U;
  });
  const FilterOp op{test.pipeline, allocate(device, test.dtype, test.shape),
                    allocate(device, test.dtype, test.pipeline.output_shape(test.shape))};
  Queue queue{device, {.blocking = true}};
  upload(queue, host, View{op.input.location(), test.dtype, test.shape, op.input.strides()});
  const gpu::Region input = gpu::region_of(op.input);
  const gpu::Region output = gpu::region_of(op.output);

  std::vector<gpu::Overrides> choices(1);
  while (std::ssize(choices) <= variants) choices.push_back(random_overrides(engine, test));
  std::vector<std::optional<gpu::FilterProgram>> programs(choices.size());
  parallel_for(std::ssize(choices), [&](std::int64_t i) {
    try {
      auto kernels = std::make_shared<gpu::FilterKernels>(
          op.plan(), gpu::situation_of(op, input, output), resources.info,
          resources.context->traits(), resources.kernels, nullptr, choices[i]);
      programs[i].emplace(op.plan(), std::move(kernels), resources.buffers,
                          *resources.context->make_stream());
    } catch (const DeviceError&) {
      if (i == 0) throw;
    }
  });
  gpu::Workspace workspace{resources.buffers, resources.context->make_stream()};
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (!programs[i]) continue;
    const auto call = [&] {
      programs[i]->run(test.shape, input, output, input.rows, workspace, nullptr);
    };
    call();
    fmt::print("{},{},{:.2f},{}\n", test.name, i == 0 ? "planner" : "forced",
               microseconds(workspace.stream(), call), describe(choices[i], *programs[i]));
  }
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** arguments) try {
  const Device device{count > 1 ? arguments[1] : "cuda"};
  std::mt19937 engine{count > 3 ? static_cast<unsigned>(std::stoi(arguments[3])) : 1};
  fmt::print(
      "case,choice,microseconds,wide,threads,width,height,block_height,whole,shifted,run,passes\n");
  for (const Case& test : cases()) {
    if (count > 4 && !test.name.contains(arguments[4])) continue;
    tune(device, test, count > 2 ? std::stoi(arguments[2]) : 15, engine);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
