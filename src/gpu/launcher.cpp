#include "gpu/launcher.hpp"

#include "core/arithmetic.hpp"

namespace heddle::gpu {

std::string KernelForm::source(driver::Dialect dialect) const {
  KernelSource text{dialect, threads, min_groups, local_bytes};
  for (const auto& [name, value] : definitions) {
    if (!name.empty()) text.define(name, value);
  }
  for (const std::string_view file : files) {
    if (!file.empty()) text.include(file);
  }
  return text.text();
}

std::size_t KernelForm::hash() const noexcept {
  std::size_t sum = threads + local_bytes;
  for (const auto& [name, value] : definitions) sum = sum * 31 + value + name.size();
  return sum;
}

const driver::Kernel& KernelShelf::get(const KernelForm& form, Resources& device, Trace* trace) {
  const driver::Kernel*& kernel = kernels_[form];
  if (!kernel) kernel = &device.kernels.get(form.source(device.context->traits().dialect), trace);
  return *kernel;
}

void Launcher::start(const KernelForm& form, std::int64_t groups,
                     std::span<const driver::Buffer* const> buffers,
                     std::span<const std::byte> arguments) const {
  const driver::Kernel& kernel = shelf.get(form, device, trace);
  try {
    time_on_device(trace, Phase::kernel, workspace.stream(), [&] {
      workspace.stream().launch(
          {&kernel, groups, form.threads, form.local_bytes, buffers, arguments});
    });
    workspace.has_launched = true;
  } catch (const DeviceError& error) {
    // Asked only now, because some drivers launch larger groups than they admit to.
    if (form.threads <= kernel.max_threads() || kernel.max_threads() >= device.most_threads) throw;
    device.most_threads = kernel.max_threads();
    throw GroupTooLarge(error.what());
  }
}

void Launcher::clear(const driver::Buffer& buffer, std::int64_t bytes) const {
  const KernelForm form{{"clear"}, threads(256)};
  launch(form, ceil_div(bytes / 4, form.threads), {&buffer}, bytes / 4);
}

BufferPool::Lease Launcher::scratch(std::int64_t bytes) const {
  // The queue keeps what is small, which spares a call the pool's markers. A graph keeps it all.
  constexpr std::int64_t most_kept_bytes = 256 << 20;
  if (bytes > most_kept_bytes && !workspace.capturing) return device.buffers.lease(bytes);
  return workspace.lease(Workspace::Use::even_pass, bytes);
}

}  // namespace heddle::gpu
