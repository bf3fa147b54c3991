// What real calls of one family have shown about one device, or one team of them.
#pragma once

#include <array>
#include <cstddef>

namespace heddle::placement {

/// The latest ratios of real to predicted time.
class Ratios {
 public:
  void add(double ratio) noexcept { latest_[count_++ % latest_.size()] = ratio; }
  /// `prior` has a vote until there are three, so that one spike never decides.
  [[nodiscard]] double median(double prior) const noexcept;
  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }

 private:
  std::array<double, 5> latest_{};
  std::size_t count_ = 0;
};

/// A close rival is tried a few times, and again whenever that costs next to nothing, since the
/// prediction or the earlier times may have been wrong.
class Trials {
 public:
  [[nodiscard]] bool are_due() const noexcept { return left_ > 0; }
  void ran() noexcept;
  /// Another device took `seconds` over a call that would have taken this one `own_seconds`.
  void passed_over(double seconds, double own_seconds) noexcept;

 private:
  static constexpr int round = 4;
  int left_ = round;
  double idle_seconds_ = 0;
};

}  // namespace heddle::placement
