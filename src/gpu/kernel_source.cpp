#include "gpu/kernel_source.hpp"

namespace heddle::gpu {

KernelSource::KernelSource(driver::Dialect dialect, int threads, int min_groups) {
  define("THREADS", threads).define("MIN_GROUPS", min_groups);
  include(dialect == driver::Dialect::cuda ? "portable_cuda" : "portable_opencl");
}

KernelSource::KernelSource(driver::Dialect dialect, int threads, int min_groups,
                           std::int64_t local_bytes)
    : KernelSource(dialect, threads, min_groups) {
  define("LOCAL_BYTES", local_bytes);
  include(dialect == driver::Dialect::cuda ? "prelude_cuda" : "prelude_opencl");
}

KernelSource& KernelSource::include(std::string_view file) {
  text_ += fmt::format("#line 1 \"{}\"\n{}", file, kernel_file(file));
  return *this;
}

}  // namespace heddle::gpu
