// Timing one case, and checking every result that is timed.
#pragma once

#include <map>

#include "cases.hpp"

namespace heddle::cli::bench {

/// Kept from case to case, as a program would keep them.
class Queues {
 public:
  Queue& get(const std::string& device, QueueOptions options);

 private:
  std::map<std::tuple<std::string, bool, bool>, Queue> queues_;
};

class Trial {
 public:
  /// Each time is sampled for about `seconds`. `card` is what shared memory is page-locked for.
  Trial(const Case& timed, Queues& queues, double seconds, std::string card)
      : case_(timed), queues_(queues), seconds_(seconds), card_(std::move(card)) {}

  void sample_for(double seconds) noexcept { seconds_ = seconds; }
  /// A failure makes the row a skipped one.
  Row run(const std::string& device);
  /// The time that compiling would add to run(), as far as it is known.
  double compile_seconds(const std::string& device);

 private:
  enum class Memory : std::uint8_t { host, page_locked, device };

  const Arrays& host_arrays();
  /// With the inputs' values, and outputs that no check would pass.
  Arrays placed(const std::string& device, Memory inputs, Memory outputs);
  void check(const Arrays& arrays, Row& row);
  /// The median, whose spread goes into the row.
  double sample(const std::function<double()>& seconds, Row& row) const;
  void time_round_trip(const Arrays& arrays, Row& row);
  void time_resident(Row& row);
  void time_launches(Row& row);
  void time(Row& row);

  const Case& case_;
  Queues& queues_;
  double seconds_;
  std::string card_;
  Arrays host_;
  /// Outputs that have passed, so that the same bits need no second check.
  Arrays passed_;
};

Roof measure_roof(const Device& device);

}  // namespace heddle::cli::bench
