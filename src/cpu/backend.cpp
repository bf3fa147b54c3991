#include "cpu/backend.hpp"

#include "cpu/filter.hpp"
#include "cpu/gemm.hpp"
#include "cpu/machine.hpp"
#include "cpu/primitives.hpp"
#include "cpu/row_kernels.hpp"
#include "cpu/vector.hpp"
#include "ops/host_backend.hpp"

namespace heddle::cpu {

std::unique_ptr<detail::Backend> make_backend() {
  DeviceInfo info;
  info.id = "cpu";
  info.name = os::processor_name();
  info.kind = "cpu";
  info.version = row_kernels().instruction_set;
  info.memory_bytes = os::physical_memory_bytes();
  info.units = thread_count();
  info.has_f64 = info.shares_host_memory = info.same_bits = true;
  return std::make_unique<HostBackend>(
      std::move(info), HostKernels{filter, map, reduce, gemm, sort, scan, search, quick_work});
}

}  // namespace heddle::cpu
