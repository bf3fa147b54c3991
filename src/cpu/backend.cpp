#include "cpu/backend.hpp"

#include <hwy/targets.h>

#include <atomic>

#include "core/clock.hpp"
#include "core/fail.hpp"
#include "cpu/filter.hpp"
#include "cpu/gemm.hpp"
#include "cpu/machine.hpp"
#include "cpu/primitives.hpp"
#include "cpu/row_kernels.hpp"
#include "cpu/vector.hpp"
#include "cpu/vector_kernels.hpp"
#include "ops/host_backend.hpp"

namespace heddle::cpu {

std::unique_ptr<detail::Backend> make_backend() {
  if (const auto widest = os::environment("HEDDLE_INSTRUCTIONS")) {
    if (widest != "avx2") fail_input("HEDDLE_INSTRUCTIONS: '{}' is not avx2", *widest);
    hwy::DisableTargets(HWY_AVX2 - 1);
  }
  DeviceInfo info;
  info.id = "cpu";
  info.name = os::processor_name();
  info.kind = "cpu";
  info.hardware = "host";
  info.version = row_kernels().instruction_set;
  info.memory_bytes = os::physical_memory_bytes();
  info.units = thread_count();
  info.has_f64 = info.shares_host_memory = info.same_bits = true;
  return std::make_unique<HostBackend>(
      std::move(info), HostKernels{filter, map, reduce, gemm, sort, scan, search, quick_work});
}

double measure_peak() {
  const auto spin = vector_kernels<float>().spin;
  double best = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::atomic<double> done = 0;
    const double seconds = seconds_for(
        [&] { parallel_for(16 * thread_count(), [&](std::int64_t) { done += spin(100'000); }); });
    best = std::max(best, done / seconds);
  }
  return best;
}

}  // namespace heddle::cpu
