#include "runtime/roster.hpp"

#include <algorithm>

#include "core/installed.hpp"
#include "runtime/registry.hpp"

namespace heddle {
namespace {

/// The first device of a driver that seems to be installed.
std::optional<DeviceInfo> guess(std::string_view api) {
  if (api == "cuda" ? !installed::has_nvidia_card() : installed::opencl_vendors().empty())
    return std::nullopt;
  const bool is_gpu = installed::has_gpu();
  DeviceInfo info;
  info.id = std::string{api} + ":0";
  info.kind = is_gpu ? "gpu" : "cpu";
  info.hardware = is_gpu ? "the first card" : "host";
  info.memory_bytes = std::int64_t{4} << 30;
  info.units = cpu_backend().info().units;
  info.has_f64 = info.same_bits = true;
  info.shares_host_memory = !is_gpu;
  return info;
}

bool is_same_device(const DeviceInfo& a, const DeviceInfo& b) {
  return a.name == b.name && a.driver_version == b.driver_version && a.hardware == b.hardware;
}

}  // namespace

detail::Backend* Seat::backend() const { return profile.is_cpu() ? &cpu_backend() : gpu; }

Roster::Roster() {
  seat_for(cpu_backend().info());
  if (const auto stored = placement::load_profile(cpu_backend().info())) adopt(*stored);
  for (const std::string_view api : gpu_apis) {
    if (const auto info = std::ranges::contains(listed_, api) ? std::nullopt : guess(api))
      seat_for(*info);
  }
}

Seat& Roster::seat_for(const DeviceInfo& info) {
  for (Seat& seat : seats) {
    if (seat.profile.info.id == info.id) return seat;
  }
  return seats.emplace_back(Seat{placement::estimate(info)});
}

void Roster::adopt(const placement::Profile& profile) {
  for (const placement::DeviceProfile& device : profile.devices) {
    Seat& seat = seat_for(device.info);
    seat.profile = device;
    seat.failure.clear();
    seat.credit_seconds = seat.roaming_credit_seconds = 0;
  }
  listed_ = profile.listed;
  calibrated_ = profile.calibrated;
}

bool Roster::take_in(std::string_view api, const std::vector<Platform>& platforms) {
  bool changed = false;
  for (const Platform& platform : platforms) {
    for (const Device& device : platform.devices) {
      const std::size_t known = seats.size();
      Seat& seat = seat_for(device.info());
      seat.gpu = &static_cast<gpu::Backend&>(device.backend());
      if (seats.size() == known && is_same_device(seat.profile.info, device.info())) continue;
      seat.profile = placement::estimate(device.info());
      changed = true;
    }
  }
  for (Seat& seat : seats) {
    // That may be for this process alone, so it is no reason to drop what was measured.
    if (seat.api() == api && !seat.gpu) seat.is_absent = true;
  }
  return changed;
}

void Roster::update() {
  for (std::size_t i = 0; i < gpu_apis.size(); ++i) {
    const auto* const loaded = taken_in_[i] ? nullptr : loaded_platforms(gpu_apis[i]);
    if (!loaded) continue;
    taken_in_[i] = true;
    if (!take_in(gpu_apis[i], *loaded)) continue;
    if (!std::ranges::contains(listed_, gpu_apis[i])) listed_.emplace_back(gpu_apis[i]);
    // A calibration of other devices than these is stale, and so is replaced.
    if (std::exchange(calibrated_, false)) {
      placement::store_profile(profile());
    } else {
      store_estimates(profile());
    }
  }
}

std::string_view Roster::obstacle(const Seat& seat) const {
  if (seat.is_absent) return absent;
  if (!seat.failure.empty()) return seat.failure;
  if (seat.gpu && seat.gpu->is_inherited()) return "its driver was loaded before a fork";
  if (seat.preparations > 0) return "another call is getting it ready";
  if (seat.api() != "opencl") return {};
  const bool has_twin = std::ranges::any_of(seats, [&](const Seat& other) {
    return other.api() == "cuda" && other.profile.info.hardware == seat.profile.info.hardware &&
           !other.is_absent && other.failure.empty();
  });
  return has_twin ? "the same card is used through CUDA" : "";
}

Seat& Roster::seat_of(const detail::Backend& backend) {
  const auto found = std::ranges::find(seats, &backend, &Seat::backend);
  return found == seats.end() ? seats.front() : *found;
}

placement::Profile Roster::profile() const {
  placement::Profile profile{{}, listed_, calibrated_};
  for (const Seat& seat : seats) {
    if (seat.profile.is_cpu() || (!seat.is_absent && std::ranges::contains(listed_, seat.api())))
      profile.devices.push_back(seat.profile);
  }
  return profile;
}

void Roster::store_estimates(const placement::Profile& profile) {
  const auto stored = placement::load_profile(cpu_backend().info());
  if (!stored || !stored->calibrated) placement::store_profile(profile);
}

}  // namespace heddle
