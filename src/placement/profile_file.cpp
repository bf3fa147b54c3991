// The profile as JSON in the cache, whose key and checksum keep out stale and damaged files.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/cache.hpp"
#include "core/installed.hpp"
#include "heddle/version.hpp"
#include "placement/profile.hpp"

namespace heddle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, id, name, kind, version, driver_version, hardware,
                                   memory_bytes, units, has_f64, shares_host_memory, same_bits)

namespace placement {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curve::Knot, amount, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Curve, knots, measured)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceProfile, info, start_seconds, compile_seconds,
                                   staging_seconds, curves, learnt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, devices, listed, calibrated)

namespace {

std::string key_for(const DeviceInfo& cpu) {
  return fmt::format("Heddle {}, {} tasks, {} x {} ({}), {}\n", version(), task_count, cpu.units,
                     cpu.name, cpu.version, installed::fingerprint());
}

}  // namespace

std::optional<Profile> load_profile(const DeviceInfo& cpu) try {
  const auto text = cache::read("profiles", key_for(cpu));
  if (!text) return std::nullopt;
  return nlohmann::json::parse(*text).get<Profile>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

std::optional<std::filesystem::path> store_profile(const Profile& profile) {
  return cache::write(
      "profiles", key_for(profile.devices.front().info),
      nlohmann::json(profile).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace placement
}  // namespace heddle
