// Which devices get a call, and how much of it. A pure function of the load and the candidates.
#pragma once

#include <span>
#include <string_view>

#include "placement/profile.hpp"

namespace heddle::placement {

enum class Mode : std::uint8_t {
  /// "auto": the least time, with what happens only once counted.
  fastest,
  /// "all": the least time once every device is ready.
  all,
  /// Every candidate that is not excluded, if there is work enough.
  listed,
};

enum class Kernels : std::uint8_t { loaded, cached, absent };

struct Candidate {
  const DeviceProfile* profile = nullptr;
  /// Why it cannot have the call. choose() adds the reasons that lie in the load.
  std::string_view excluded = {};
  bool started = true;
  Kernels kernels = Kernels::loaded;
  bool page_locked = false;
  /// To bring roaming arrays here.
  double move_seconds = 0;
  /// What earlier calls have lost by not running here. It is set against what happens only once.
  double credit_seconds = 0;
  /// Real over predicted time, alone and as one of a team.
  double correction = 1;
  double team_correction = 1;
  /// Above 0, it is due for a trial, which it gets if it would win with this correction.
  double trial_correction = 0;

  /// These are filled in by choose().
  double start_seconds = 0;
  double compile_seconds = 0;
  double transfer_seconds = 0;
  double kernel_seconds = 0;
  /// What a part of the call takes, however small.
  double overhead_seconds = 0;
  double share = 0;

  [[nodiscard]] double once_seconds() const noexcept {
    return start_seconds + compile_seconds + move_seconds;
  }
  /// Of each call. All but `seconds` are without corrections.
  [[nodiscard]] double predicted_seconds(double part = 1) const noexcept {
    return overhead_seconds + part * (transfer_seconds + kernel_seconds - overhead_seconds);
  }
  [[nodiscard]] double seconds() const noexcept { return correction * predicted_seconds(); }
};

/// What is known about sharing calls like this one.
struct TeamRecord {
  bool allowed = true;
  /// 0 until a team has been timed.
  double seconds = 0;
  bool due_for_trial = false;
};

struct Choice {
  enum class Reason : std::uint8_t { fastest, not_yet_paid, trial, shared, listed, too_small };
  Reason reason;
  /// Predicted, without what happens only once.
  double seconds;
  /// Likewise for the best team, whether or not it was chosen. 0 if there is none.
  double team_seconds = 0;
};

/// Sets each candidate's times and share. The first is the CPU. One at least must be able to run
/// the load.
Choice choose(const Load& load, std::span<Candidate> candidates, Mode mode,
              const TeamRecord& team = {});

/// A candidate's credit after a call, which it has spent or lost by not being chosen.
double credit_after(const Candidate& candidate, const Choice& choice) noexcept;

}  // namespace heddle::placement
