// All that this process knows about its devices' speed and state. It feeds placement::choose, and
// learns from how the calls went. Any thread may use it.
#pragma once

#include <mutex>
#include <unordered_map>

#include "heddle/placement.hpp"
#include "placement/choice.hpp"
#include "placement/history.hpp"
#include "runtime/roster.hpp"

namespace heddle {

/// What a queue's name asks for.
struct Policy {
  placement::Mode mode;
  /// For a list, or one named device.
  std::vector<detail::Backend*> listed = {};
};

/// How one call is to be run.
struct Plan {
  struct Part {
    detail::Backend* backend;
    std::size_t seat;
    double share;
    double predicted_seconds;
    /// Its time will hold no start and no compilation.
    bool is_ready;
    bool is_page_locked;
    /// Filled in by whoever runs it.
    double seconds = 0;
  };

  /// The CPU first, if it has a part.
  std::vector<Part> parts;
  std::uint64_t family = 0;
  double cpu_seconds = 0;
};

class Advisor {
 public:
  /// Never destroyed. A forked child has its own.
  static Advisor& instance();

  /// Loads a driver if that is what it chooses. Each plan must end in learn() or give_up().
  void plan(const Op& op, const Policy& policy, Plan& plan);
  /// The device for an op with roaming arrays.
  [[nodiscard]] detail::Backend& home_for(const Op& op, const Policy& policy);
  /// What plan() would choose. Changes nothing.
  [[nodiscard]] Placement explain(const Op& op, const Policy& policy);
  void learn(const Plan& plan, double seconds);
  void give_up(const Plan& plan);
  /// Leaves a device that has failed out of later choices.
  void set_aside(const detail::Backend& backend, std::string_view failure);
  /// Starts afresh from a new profile.
  void adopt(const placement::Profile& profile);

  Origin origin;

 private:
  struct Record {
    placement::History alone;
    placement::Ratios in_team;
    std::optional<bool> is_cached;
    bool is_loaded = false;
  };
  /// Of the calls that are alike.
  struct Family {
    std::int64_t calls = 0;
    std::vector<Record> seats;
    /// Against the CPU's predicted time, which unlike the team's never changes.
    placement::History team;
  };
  struct Decision {
    placement::Choice choice;
    std::uint64_t key;
    Family& family;
    bool roams;
  };

  /// Leaves the shares in `candidates_`.
  Decision decide(const Op& op, const Policy& policy);
  placement::Candidate candidate_for(std::uint64_t kernels, Seat& seat, Record& record,
                                     std::uint64_t key, bool repeats);
  void settle(const Decision& decision, Plan& plan);
  void store_lessons();

  std::mutex mutex_;
  Roster roster_;
  std::unordered_map<std::uint64_t, Family> families_;
  std::vector<placement::Candidate> candidates_;
  double computed_seconds_ = 0;
  double next_store_seconds_ = 0.25;
};

}  // namespace heddle
