#include "placement/history.hpp"

#include <algorithm>

namespace heddle::placement {

namespace {

constexpr double least_seconds_for_ratio = 0.5e-3;
constexpr double least_round_seconds = 4e-3;

int calls_in_round(double seconds_each) { return seconds_each > 5e-3 ? 3 : 7; }

}  // namespace

void Ratios::add(double seconds, double predicted_seconds) noexcept {
  seconds_ += seconds;
  predicted_seconds_ += predicted_seconds;
  if (seconds_ < least_seconds_for_ratio) return;
  latest_[count_++ % latest_.size()] = seconds_ / predicted_seconds_;
  seconds_ = predicted_seconds_ = 0;
  auto votes = latest_;
  const std::size_t count = std::min(count_, votes.size());
  double* const middle = votes.data() + (count - 1) / 2;
  std::nth_element(votes.data(), middle, votes.data() + count);
  median_ = *middle;
}

double Ratios::median(double prior) const noexcept {
  if (count_ == 0) return prior;
  if (count_ == 1) return std::min(prior, median_);
  return count_ == 2 ? std::clamp(prior, median_, std::max(latest_[0], latest_[1])) : median_;
}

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
  patience_ = std::min(3 * patience_, 100.0);
}

void Trials::passed_over(double seconds, double own_seconds) noexcept {
  idle_seconds_ += seconds;
  const double round = std::max(calls_in_round(own_seconds) * own_seconds, least_round_seconds);
  if (idle_seconds_ > patience_ * round) is_due_ = true;
}

}  // namespace heddle::placement
