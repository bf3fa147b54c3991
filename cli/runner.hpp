// Running one computation as the common flags ask: on a device, repeated, timed and traced.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "commands.hpp"
#include "heddle/queue.hpp"
#include "heddle/verification.hpp"
#include "trace.hpp"

namespace heddle::cli {

/// What a computing command reports. Those of pages or files add up.
struct Outcome {
  std::set<std::string> devices;
  /// The median of the repeats, host data to host data.
  double seconds = 0;
  /// Spent within the first repeat.
  double compile_seconds = 0;
  /// Nothing if no check was made.
  std::optional<bool> verified;
  /// With --explain, of each call as it stood before the first repeat.
  std::vector<Placement> placements;

  Outcome& operator+=(const Outcome& other);
};

/// "cuda:0, 1.2 ms, compiling 80.0 ms, verified".
std::string to_string(const Outcome& outcome);

/// Of the first call, and then of each that was to go elsewhere than the one before.
void print_placements(const Outcome& outcome);

/// A queue for one thread.
class Runner {
 public:
  /// Throws if the device is unknown or absent.
  Runner(const ComputeOptions& options, Trace& trace);

  /// `file` names the work in the trace. `prepare` comes before each repeat, untimed.
  Outcome run(const std::filesystem::path& file, const std::function<Event(Queue&)>& call,
              const std::function<void()>& prepare = {});
  /// Records in `outcome` how the check went, and returns why it failed, if it did.
  std::optional<std::string> check(const std::filesystem::path& file, Outcome& outcome,
                                   const std::function<Verification()>& verification);

  [[nodiscard]] Trace& trace() const noexcept { return *trace_; }

 private:
  Queue queue_;
  int repeats_;
  bool verifies_;
  bool explains_;
  Trace* trace_;
};

}  // namespace heddle::cli
