// Nothing here is ever destroyed: arrays and queues may outlive main, and drivers do not unload.
#include "runtime/registry.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>

#include "core/clock.hpp"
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
    const auto filter = [](const FilterOp& op) {
      reference::filter(op.pipeline, op.input, op.output);
    };
    return new HostBackend{std::move(info),
                           {filter, reference::map, reference::reduce, reference::gemm,
                            reference::sort, reference::scan, reference::search, /*quick_work=*/0}};
  }();
  return *backend;
}

std::vector<Platform> load_driver(const std::string& api, const std::string& title) {
  constexpr std::int64_t unlimited = std::int64_t{1} << 40;
  const std::int64_t most_bytes =
      os::whole_number("HEDDLE_DEVICE_MEMORY", unlimited).value_or(unlimited) << 20;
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
      device.info.memory_bytes = std::min(device.info.memory_bytes, most_bytes);
      platform.devices.emplace_back(*new gpu::Backend{std::move(device)});
    }
  }
  return found;
}

struct Driver {
  std::vector<Platform> platforms;
  double loading_seconds = 0;
};

std::array<std::atomic<const Driver*>, 2> loaded_drivers{};

template <std::size_t Index>
const Driver& loaded_driver() {
  static const Driver* const loaded = [] {
    const auto start = Clock::now();
    auto found = load_driver(std::string{gpu_apis[Index]}, Index == 0 ? "CUDA" : "OpenCL");
    return loaded_drivers[Index] = new Driver{std::move(found), seconds_since(start)};
  }();
  return *loaded;
}

const Driver& driver_of(std::string_view id) {
  return id.starts_with("cuda") ? loaded_driver<0>() : loaded_driver<1>();
}

detail::Backend& find_gpu(std::string_view id, const std::vector<Platform>& candidates,
                          std::size_t index) {
  std::vector<Device> present;
  std::vector<std::string> problems;
  for (const Platform& platform : candidates) {
    present.append_range(platform.devices);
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
    if (std::ranges::contains(gpu_apis, api)) return find_gpu(id, platforms(api), index);
  }
  fail_input(
      "unknown device '{}': use cpu, cuda[:N], opencl[:N] or reference; a queue also takes auto, "
      "all or a list",
      id);
}

}  // namespace

detail::Backend& cpu_backend() {
  static auto* const backend = cpu::make_backend().release();
  return *backend;
}

const std::vector<Platform>& platforms(std::string_view api) { return driver_of(api).platforms; }

const std::vector<Platform>* loaded_platforms(std::string_view api) noexcept {
  const Driver* const loaded = loaded_drivers[api == "cuda" ? 0 : 1];
  return loaded ? &loaded->platforms : nullptr;
}

void load_drivers() {
  for (const std::string_view api : gpu_apis) platforms(api);
}

double loading_seconds(const Device& device) { return driver_of(device.id()).loading_seconds; }

Device::Device(std::string_view id) : backend_(&find_backend(id)) {}

const DeviceInfo& Device::info() const noexcept { return backend_->info(); }

std::vector<Platform> platforms() {
  std::vector<Platform> all{
      {"host", "Host", std::string{version()}, "", {Device{"cpu"}, Device{"reference"}}}};
  for (const std::string_view api : gpu_apis) all.append_range(platforms(api));
  return all;
}

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const Platform& platform : platforms()) {
    all.append_range(platform.devices);
  }
  std::stable_partition(all.begin(), all.end(),
                        [](const Device& device) { return device.id() != "reference"; });
  return all;
}

std::vector<Device> devices_named(std::string_view list) {
  if (list == "auto" || list == "all") return devices();
  std::vector<Device> named;
  for (std::size_t first = 0, end = 0; first <= list.size(); first = end + 1) {
    end = std::min(list.find(',', first), list.size());
    const std::size_t start = std::min(list.find_first_not_of(' ', first), end);
    const Device device{list.substr(start, end - start)};
    if (std::ranges::contains(named, device))
      fail_input("the list '{}' names {} twice", list, device.id());
    named.push_back(device);
  }
  return named;
}

View allocate(const Device& device, DType dtype, const Shape& shape) {
  return device.backend().allocate(dtype, shape);
}

View allocate_page_locked(const Device& device, DType dtype, const Shape& shape) {
  return device.backend().allocate_page_locked(dtype, shape);
}

}  // namespace heddle
