#include "placement/history.hpp"

#include <algorithm>

namespace heddle::placement {

double Ratios::median(double prior) const noexcept {
  if (count_ == 0) return prior;
  auto votes = latest_;
  std::size_t count = std::min(count_, votes.size());
  if (count < 3) votes[count++] = prior;
  double* const middle = votes.data() + (count - 1) / 2;
  std::nth_element(votes.data(), middle, votes.data() + count);
  return *middle;
}

void Trials::ran() noexcept {
  left_ = std::max(left_ - 1, 0);
  idle_seconds_ = 0;
}

void Trials::passed_over(double seconds, double own_seconds) noexcept {
  idle_seconds_ += seconds;
  if (idle_seconds_ > 100 * round * own_seconds) left_ = round;
}

}  // namespace heddle::placement
