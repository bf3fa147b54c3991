// Compiling a user's kernel, fitting the arguments to it, and starting it.
#pragma once

#include <map>
#include <mutex>

#include "gpu/backend.hpp"
#include "gpu/parameter.hpp"

namespace heddle {

namespace gpu {
struct UserKernel {
  const driver::Kernel* kernel;
  std::vector<Parameter> parameters;
};
}  // namespace gpu

struct detail::ProgramState {
  std::string source;
  Dialect dialect;
  std::string name;
  std::mutex mutex = {};
  /// By device, name, and the threads of a portable kernel.
  std::map<std::tuple<const Backend*, std::string, std::int64_t>, gpu::UserKernel> kernels = {};
};

namespace gpu {

/// The arrays of the result may still lie anywhere. Throws InputError as launch() does.
KernelOp make_launch(Backend& backend, detail::ProgramState& program, const std::string& kernel,
                     const Grid& grid, std::span<const Argument> arguments);

/// Whether a kernel on that device can be given the view where it lies.
bool is_passable(const ConstView& view, std::int64_t alignment, const Backend& backend);

void start(const KernelOp& op, driver::Stream& stream);

}  // namespace gpu
}  // namespace heddle
