#include "gpu/measure.hpp"

#include <fmt/format.h>

#include "core/clock.hpp"
#include "gpu/launcher.hpp"
#include "ops/pipeline_state.hpp"

namespace heddle::gpu {

double measure_compile_seconds(Backend& backend) {
  Resources& device = backend.resources();
  const Pipeline pipeline = Pipeline{}.gaussian(1, 5);
  const Format format{DType::f32, 16, true};
  // Drivers have caches of their own, and some of those see through comments.
  KernelCache cache{*device.context, fmt::format("typedef int unused_{};\n",
                                                 Clock::now().time_since_epoch().count())};
  return seconds_for([&] {
    const FilterKernels kernels{pipeline.state().plan(1),
                                {format, format, SizeClass::medium},
                                device.info,
                                device.context->traits(),
                                cache,
                                nullptr};
  });
}

double measure_peak(Backend& backend) {
  constexpr int chains = 8;
  constexpr int steps = 96;
  Resources& device = backend.resources();
  Workspace workspace{device.buffers, device.context->make_stream()};
  KernelShelf shelf;
  const Launcher launcher{device, workspace, shelf, host_stager(), nullptr};
  const KernelForm form{
      {"peak"}, launcher.threads(256), 0, 1, {{{"CHAINS", chains}, {"STEPS", steps}}}};
  const auto seconds_of = [&](std::int64_t groups) {
    return seconds_for([&] {
      launcher.launch(form, groups, {launcher.scratch(4 * form.threads).get()}, std::int64_t{0});
      workspace.stream().finish();
    });
  };
  // The first launch of a size may compile.
  const auto least_seconds = [&](std::int64_t groups) {
    return std::min({seconds_of(groups), seconds_of(groups), seconds_of(groups)});
  };
  std::int64_t groups = 256;
  while (groups < 1 << 20 && least_seconds(groups) < 3e-3) groups *= 4;
  return static_cast<double>(groups * form.threads * chains * steps) / least_seconds(groups);
}

}  // namespace heddle::gpu
