// Nothing here is ever destroyed: arrays and queues may outlive main, and drivers do not unload.
#include "runtime/registry.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "heddle/array.hpp"
#include "heddle/version.hpp"
#include "ops/host_backend.hpp"
#include "ops/reference.hpp"

namespace heddle {
namespace {

detail::Backend& reference_backend() {
  static auto* const backend = [] {
    DeviceInfo info = cpu_backend().info();
    info.id = info.kind = "reference";
    info.name = "Scalar double-precision reference";
    info.version = version();
    info.same_bits = false;
    return new HostBackend{std::move(info),
                           {reference::filter, reference::map, reference::reduce, reference::gemm,
                            reference::sort, reference::scan, reference::search, /*quick_work=*/0}};
  }();
  return *backend;
}

std::vector<Platform> load_driver(const std::string& api, const std::string& title) {
  std::vector<driver::PlatformEntry> entries;
  try {
    reinterpret_cast<driver::ListPlatforms*>(os::plugin_symbol(api, "heddle_list_platforms"))(
        entries);
  } catch (const Error& error) {
    return {{api, title, "", error.what(), {}}};
  }
  std::vector<Platform> found;
  int index = 0;
  for (auto& entry : entries) {
    Platform& platform =
        found.emplace_back(Platform{api, entry.name, entry.version, entry.problem, {}});
    for (auto& device : entry.devices) {
      device.info.id = fmt::format("{}:{}", api, index++);
      platform.devices.emplace_back(*new gpu::Backend{std::move(device)});
    }
  }
  return found;
}

const std::vector<Platform>& cuda_platforms() {
  static const auto* const found = new auto(load_driver("cuda", "CUDA"));
  return *found;
}

const std::vector<Platform>& opencl_platforms() {
  static const auto* const found = new auto(load_driver("opencl", "OpenCL"));
  return *found;
}

detail::Backend& find_gpu(std::string_view id, const std::vector<Platform>& candidates,
                          std::size_t index) {
  std::vector<Device> present;
  std::vector<std::string> problems;
  for (const Platform& platform : candidates) {
    present.insert(present.end(), platform.devices.begin(), platform.devices.end());
    if (!platform.problem.empty()) problems.push_back(platform.problem);
  }
  if (index < present.size()) return present[index].backend();
  if (present.empty()) fail_device("{}: no such device: {}", id, fmt::join(problems, "; "));
  fail_device("{}: no such device: the last one is {}", id, present.back().id());
}

detail::Backend& find_backend(std::string_view id) {
  if (id == "cpu") return cpu_backend();
  if (id == "reference") return reference_backend();
  const std::string_view api = id.substr(0, id.find(':'));
  const std::string_view number = api.size() < id.size() ? id.substr(api.size() + 1) : "0";
  std::size_t index = 0;
  const auto [end, failure] = std::from_chars(number.data(), number.data() + number.size(), index);
  if (failure == std::errc{} && end == number.data() + number.size()) {
    if (api == "cuda") return find_gpu(id, cuda_platforms(), index);
    if (api == "opencl") return find_gpu(id, opencl_platforms(), index);
  }
  fail_input("unknown device '{}': use cpu, cuda[:N], opencl[:N] or reference, or auto for a queue",
             id);
}

}  // namespace

detail::Backend& cpu_backend() {
  static auto* const backend = cpu::make_backend().release();
  return *backend;
}

Device::Device(std::string_view id) : backend_(&find_backend(id)) {}

const DeviceInfo& Device::info() const noexcept { return backend_->info(); }

std::vector<Platform> platforms() {
  std::vector<Platform> all{
      {"host", "Host", std::string{version()}, "", {Device{"cpu"}, Device{"reference"}}}};
  std::ranges::copy(cuda_platforms(), std::back_inserter(all));
  std::ranges::copy(opencl_platforms(), std::back_inserter(all));
  return all;
}

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const Platform& platform : platforms()) {
    std::ranges::copy(platform.devices, std::back_inserter(all));
  }
  std::stable_partition(all.begin(), all.end(),
                        [](const Device& device) { return device.id() != "reference"; });
  return all;
}

View allocate(const Device& device, DType dtype, const Shape& shape) {
  return device.backend().allocate(dtype, shape);
}

View allocate_page_locked(const Device& device, DType dtype, const Shape& shape) {
  return device.backend().allocate_page_locked(dtype, shape);
}

}  // namespace heddle
