// What real calls of one family have shown about one device, or one team of them.
#pragma once

#include <array>
#include <cstddef>

namespace heddle::placement {

/// The latest ratios of real to predicted time. Short calls are taken together, so that the few
/// which follow a pause, while threads wake, cannot outvote the rest.
class Ratios {
 public:
  void add(double seconds, double predicted_seconds) noexcept;
  /// `prior` has a vote until there are three, so that one spike never decides.
  [[nodiscard]] double median(double prior) const noexcept;
  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }

 private:
  std::array<double, 11> latest_{};
  std::size_t count_ = 0;
  double median_ = 0;
  /// Of the calls that make the next ratio.
  double seconds_ = 0;
  double predicted_seconds_ = 0;
};

/// A close rival gets a round of calls, and further rounds at growing intervals, since the
/// prediction or the earlier times may have been wrong. A round outlasts the waking of threads and
/// the filling of caches.
class Trials {
 public:
  [[nodiscard]] bool are_due() const noexcept { return is_due_; }
  [[nodiscard]] bool begin_a_round() const noexcept { return is_due_ && round_calls_ == 0; }
  void ran(double seconds) noexcept;
  /// Another device took `seconds` over a call that would have taken this one `own_seconds`.
  void passed_over(double seconds, double own_seconds) noexcept;

 private:
  static constexpr double least_patience = 1;

  bool is_due_ = true;
  int round_calls_ = 0;
  double round_seconds_ = 0;
  double idle_seconds_ = 0;
  /// The idle time before the next round, in rounds.
  double patience_ = least_patience;
};

struct History {
  /// A round of trials is judged by its own times alone.
  void ran(double seconds, double predicted_seconds) noexcept {
    if (trials.begin_a_round()) ratios = {};
    ratios.add(seconds, predicted_seconds);
    trials.ran(seconds);
  }

  Ratios ratios;
  Trials trials;
};

}  // namespace heddle::placement
