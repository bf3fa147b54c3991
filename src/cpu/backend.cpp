#include "cpu/backend.hpp"

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "cpu/filter.hpp"
#include "cpu/row_kernels.hpp"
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
  return std::make_unique<HostBackend>(std::move(info), filter, work_for_one_thread);
}

}  // namespace heddle::cpu
