// The callers' own streams and memory as Heddle's queues and views, and the reverse.
#include <bit>
#include <map>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/os.hpp"
#include "gpu/executor.hpp"
#include "heddle/cuda.hpp"
#include "heddle/opencl.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/registry.hpp"

namespace heddle {
namespace {

gpu::Backend& backend_of(const Device& device, std::string_view api) {
  if (!device.id().starts_with(api)) fail_input("{0}: {1} is no {0} device", api, device.id());
  return static_cast<gpu::Backend&>(device.backend());
}

/// Throws the reason if the driver has no device, or was loaded before a fork.
template <class Function>
Function* entry_of(std::string_view api, const char* symbol) {
  if (backend_of(Device{api}, api).is_inherited()) (void)backend_of(Device{api}, api).resources();
  return reinterpret_cast<Function*>(os::plugin_symbol(api, symbol));
}

gpu::Backend& backend_at(std::string_view api, const driver::Home& home) {
  std::string id{api};
  for (const Platform& platform : platforms(api)) {
    for (const Device& device : platform.devices) {
      gpu::Backend& listed = backend_of(device, api);
      if (listed.handle != home.device) continue;
      if (!home.context ||
          (listed.start_seconds() > 0 && listed.resources().context->home() == home))
        return listed;
      id = device.id();
    }
  }
  struct Adopted {
    Origin origin;
    std::mutex mutex;
    std::map<driver::Home, gpu::Backend*> backends;
  };
  auto& [origin, mutex, backends] = per_process<Adopted>();
  const std::scoped_lock lock{mutex};
  if (const auto known = backends.find(home); known != backends.end()) return *known->second;
  driver::DeviceEntry entry;
  entry_of<driver::EntryAt>(api, "heddle_entry_at")(home, entry);
  entry.info.id = fmt::format("{}/{}", id, backends.size() + 1);
  auto backend = std::make_unique<gpu::Backend>(std::move(entry));
  // This retains the context, so that its handle never comes to mean another.
  (void)backend->resources();
  return *(backends[home] = backend.release());
}

gpu::Backend& backend_for(std::string_view api, driver::FindHome* find, const void* handle) {
  driver::Home home{};
  find(handle, home);
  return backend_at(api, home);
}

gpu::Backend& backend_for_stream(std::string_view api, const void* stream) {
  return backend_for(api, entry_of<driver::FindHome>(api, "heddle_home_of_stream"), stream);
}

Queue adopt_stream(std::string_view api, void* stream, QueueOptions options) {
  gpu::Backend& backend = backend_for_stream(api, stream);
  return Queue{std::make_unique<detail::QueueState>(
      backend, gpu::make_executor(backend, backend.resources().context->adopt_stream(stream)),
      options)};
}

void* handle_of(std::string_view api, Queue& queue) {
  backend_of(queue.device(), api);
  return queue.state().share_stream();
}

detail::Address lend(std::string_view api, const ConstView& view) {
  detail::Backend* const holder = detail::holder_of(view);
  if (!holder) fail_input("{0}: the view is not of an array that stays on a {0} device", api);
  backend_of(Device{*holder}, api);
  gpu::buffer_of(view).is_lent = true;
  return detail::address_of(view);
}

void require_pointer(const ConstView& view) {
  if (!view.on_host()) fail_input("adopt: the view is on a device already");
}

}  // namespace

Queue cuda::adopt(CUstream_st* stream, QueueOptions options) {
  return adopt_stream("cuda", stream, options);
}

CUstream_st* cuda::stream_of(Queue& queue) {
  return static_cast<CUstream_st*>(handle_of("cuda", queue));
}

View cuda::adopt(const View& pointed_to, std::shared_ptr<const void> owner) {
  require_pointer(pointed_to);
  // Its pointer need not be valid.
  if (pointed_to.shape().size() == 0) return pointed_to;
  static auto* const find = entry_of<driver::FindHome>("cuda", "heddle_home_of_pointer");
  return backend_for("cuda", find, pointed_to.data())
      .adopt(pointed_to, detail::address_of(pointed_to), std::move(owner));
}

ConstView cuda::adopt(const ConstView& pointed_to, std::shared_ptr<const void> owner) {
  return adopt(as_writable(pointed_to), std::move(owner));
}

void* cuda::pointer_of(const View& view) { return std::bit_cast<void*>(lend("cuda", view).start); }

const void* cuda::pointer_of(const ConstView& view) { return pointer_of(as_writable(view)); }

void cuda::finish_all(const Device& card) {
  backend_of(card, "cuda").resources().context->finish_all();
}

Queue opencl::adopt(_cl_command_queue* queue, QueueOptions options) {
  return adopt_stream("opencl", queue, options);
}

Device opencl::device_of(_cl_command_queue* queue) {
  return Device{backend_for_stream("opencl", queue)};
}

_cl_command_queue* opencl::queue_of(Queue& queue) {
  return static_cast<_cl_command_queue*>(handle_of("opencl", queue));
}

_cl_context* opencl::context_of(const Device& device) {
  return static_cast<_cl_context*>(
      backend_of(device, "opencl").resources().context->home().context);
}

_cl_device_id* opencl::id_of(const Device& device) {
  return std::bit_cast<_cl_device_id*>(backend_of(device, "opencl").handle);
}

View opencl::view(const Device& device, Place first, DType dtype, const Shape& shape,
                  const Strides& strides) {
  if (!first.buffer) fail_input("view: the cl_mem is null");
  const ConstView layout{first.buffer, dtype, shape, strides};
  return backend_of(device, "opencl").adopt(layout, {first.buffer, first.offset}, {});
}

View opencl::adopt(const Device& device, const View& pointed_to) {
  require_pointer(pointed_to);
  if (pointed_to.shape().size() == 0) return pointed_to;
  return backend_of(device, "opencl").adopt(pointed_to, detail::address_of(pointed_to), {});
}

ConstView opencl::adopt(const Device& device, const ConstView& pointed_to) {
  return adopt(device, as_writable(pointed_to));
}

opencl::Place opencl::place_of(const ConstView& view) {
  const auto [buffer, offset] = lend("opencl", view);
  if (!buffer) fail_input("opencl: the view is of unified shared memory, which has no cl_mem");
  return {static_cast<_cl_mem*>(const_cast<void*>(buffer)), offset};
}

}  // namespace heddle
