// The devices that a call could go to. Those of a driver that has not been loaded are taken from
// the stored profile, or else guessed from the files that a driver leaves.
#pragma once

#include <deque>
#include <string>

#include "gpu/backend.hpp"
#include "placement/profile.hpp"

namespace heddle {

struct Seat {
  placement::DeviceProfile profile;
  /// Null for the CPU, and until the driver has been loaded.
  gpu::Backend* gpu = nullptr;
  bool is_absent = false;
  std::string failure = {};
  /// Calls that are starting it or compiling for it.
  int preparations = 0;
  double credit_seconds = 0;
  double roaming_credit_seconds = 0;

  /// Null until its driver has been loaded.
  [[nodiscard]] detail::Backend* backend() const;
  [[nodiscard]] std::string_view api() const noexcept {
    return std::string_view{profile.info.id}.substr(0, profile.info.id.find(':'));
  }
};

class Roster {
 public:
  static constexpr std::string_view absent = "it is absent";

  Roster();

  /// Takes in the drivers that have been loaded since the last time.
  void update();
  void adopt(const placement::Profile& profile);
  /// Why no call should be given to it unasked, if so.
  [[nodiscard]] std::string_view obstacle(const Seat& seat) const;
  /// The CPU's for a device that has none.
  [[nodiscard]] Seat& seat_of(const detail::Backend& backend);
  [[nodiscard]] bool is_calibrated() const noexcept { return calibrated_; }
  [[nodiscard]] placement::Profile profile() const;
  /// Stores a profile that is not calibrated, unless another program has just stored one that is.
  static void store_estimates(const placement::Profile& profile);

  /// The CPU first. A seat keeps its place.
  std::deque<Seat> seats;

 private:
  Seat& seat_for(const DeviceInfo& info);
  /// Whether the driver's devices differ from those that were expected.
  bool take_in(std::string_view api, const std::vector<Platform>& platforms);

  std::vector<std::string> listed_;
  std::array<bool, 2> taken_in_{};
  bool calibrated_ = false;
};

}  // namespace heddle
