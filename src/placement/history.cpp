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

namespace {

constexpr double least_round_seconds = 2e-3;

int calls_in_round(double seconds_each) { return seconds_each > 5e-3 ? 3 : 7; }

}  // namespace

void Trials::ran(double seconds) noexcept {
  idle_seconds_ = 0;
  if (!is_due_) {
    // It is the favourite. If a busy moment unseats it, it will soon get another chance.
    patience_ = least_patience;
    return;
  }
  round_seconds_ += seconds;
  if (++round_calls_ < calls_in_round(seconds) || round_seconds_ < least_round_seconds) return;
  is_due_ = false;
  round_calls_ = 0;
  round_seconds_ = 0;
  patience_ = std::min(4 * patience_, 100.0);
}

void Trials::passed_over(double seconds, double own_seconds) noexcept {
  idle_seconds_ += seconds;
  const double round = std::max(calls_in_round(own_seconds) * own_seconds, least_round_seconds);
  if (idle_seconds_ > patience_ * round) is_due_ = true;
}

}  // namespace heddle::placement
