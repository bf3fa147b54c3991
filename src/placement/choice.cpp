#include "placement/choice.hpp"

#include <algorithm>
#include <limits>

namespace heddle::placement {
namespace {

using Reason = Choice::Reason;
using Candidates = std::span<Candidate>;

/// To wake another thread and to hear from it again.
constexpr double handover_seconds = 50e-6;
constexpr double never = std::numeric_limits<double>::infinity();

std::string_view obstacle(const Load& load, const DeviceInfo& info) {
  if (!info.id.starts_with(load.api)) return "it lacks the engine";
  if (load.needs_f64 && !info.has_f64) return "it has no f64";
  if (load.needs_same_bits && !info.same_bits) return "it may round unlike the CPU";
  // The CPU's memory holds the arrays already.
  if (info.id != "cpu" && load.room_bytes > 0.8 * static_cast<double>(info.memory_bytes))
    return "it has too little memory";
  return {};
}

void predict(const Load& load, Candidate& candidate) {
  constexpr double loading_share = 0.05;
  const DeviceProfile& profile = *candidate.profile;
  const double compiling = profile.compile_seconds * load.compilation;
  candidate.start_seconds = candidate.started ? 0 : profile.start_seconds;
  candidate.compile_seconds = candidate.kernels == Kernels::absent   ? compiling
                              : candidate.kernels == Kernels::cached ? loading_share * compiling
                                                                     : 0;
  candidate.transfer_seconds = profile.transfer_seconds(load, candidate.page_locked);
  candidate.kernel_seconds = profile.kernel_seconds(load);
  const double least = profile[load.traffic.task].knots.front().seconds;
  candidate.overhead_seconds =
      std::min(candidate.transfer_seconds > 0 ? 3 * least : least,
               (candidate.transfer_seconds + candidate.kernel_seconds) / 2);
  candidate.share = 0;
}

double unpaid_seconds(const Candidate& candidate, Mode mode) {
  return mode == Mode::fastest ? std::max(candidate.once_seconds() - candidate.credit_seconds, 0.0)
                               : 0;
}

double hoped_seconds(const Candidate& candidate) {
  const bool due = candidate.trial_correction > 0;
  return due ? candidate.trial_correction * candidate.predicted_seconds() : candidate.seconds();
}

template <class Cost>
Candidate& cheapest(Candidates candidates, const Cost& cost) {
  return *std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
    return candidate.excluded.empty() ? cost(candidate) : never;
  });
}

/// Sets the shares that are above 0 so that those members end together, and gives that time.
double balance(const Load& load, Candidates candidates) {
  const auto fixed = [](const Candidate& c) { return c.team_correction * c.overhead_seconds; };
  const auto whole = [&](const Candidate& c) {
    return c.team_correction * c.predicted_seconds() - fixed(c);
  };
  double rate = 0;
  double parts = 1;
  for (const Candidate& member : candidates) {
    if (member.share == 0) continue;
    rate += 1 / whole(member);
    parts += fixed(member) / whole(member);
  }
  double sum = 0;
  for (Candidate& member : candidates) {
    constexpr double least_share = 1.0 / 256;
    if (member.share > 0)
      member.share = std::max((parts / rate - fixed(member)) / whole(member), least_share);
    sum += member.share;
  }
  double seconds = 0;
  double staging = 0;
  for (Candidate& member : candidates) {
    member.share /= sum;
    if (member.share > 0) seconds = std::max(seconds, fixed(member) + member.share * whole(member));
    if (!member.page_locked) staging += member.share * member.transfer_seconds / 2;
  }
  const DeviceProfile& cpu = *candidates.front().profile;
  // Ordinary memory is copied for a card by the cores that the CPU's part needs.
  return seconds + (candidates.front().share > 0 ? staging : 0) + handover_seconds +
         cpu[Task::map].seconds(load.sharing_bytes);
}

void give_all(Candidates candidates, Candidate& chosen) {
  for (Candidate& candidate : candidates) candidate.share = &candidate == &chosen ? 1 : 0;
}

/// Joins others to `leader` as long as each saves time. Gives the team's time, or 0 if none does.
double form_team(const Load& load, Candidates candidates, Candidate& leader, Mode mode) {
  give_all(candidates, leader);
  double seconds = leader.seconds();
  if (seconds < 4 * handover_seconds) return 0;
  const auto can_join = [&](const Candidate& candidate) {
    const std::string& hardware = candidate.profile->info.hardware;
    return candidate.share == 0 && unpaid_seconds(candidate, mode) == 0 &&
           std::ranges::none_of(candidates, [&](const Candidate& member) {
             return member.share > 0 && !hardware.empty() &&
                    member.profile->info.hardware == hardware;
           });
  };
  std::int64_t members = 1;
  for (; members < load.most_parts; ++members) {
    Candidate& next =
        cheapest(candidates, [&](const Candidate& c) { return can_join(c) ? c.seconds() : never; });
    if (!next.excluded.empty() || !can_join(next)) break;
    next.share = 1;
    const double with_next = balance(load, candidates);
    if (with_next > 0.95 * seconds) {
      next.share = 0;
      break;
    }
    seconds = with_next;
  }
  return members > 1 ? balance(load, candidates) : 0;
}

Choice choose_listed(const Load& load, Candidates candidates) {
  constexpr double least_amount_each = 16 << 10;
  const auto count = std::ranges::count_if(candidates, [](auto& c) { return c.excluded.empty(); });
  const double amount = std::max(load.traffic.amount, load.arithmetic.amount);
  if (count == 1 || load.most_parts < count ||
      amount < least_amount_each * static_cast<double>(count)) {
    Candidate& best = cheapest(candidates, [](const Candidate& c) { return c.seconds(); });
    give_all(candidates, best);
    return {count == 1 ? Reason::listed : Reason::too_small, best.seconds()};
  }
  for (Candidate& candidate : candidates) candidate.share = candidate.excluded.empty() ? 1 : 0;
  const double seconds = balance(load, candidates);
  return {Reason::listed, seconds, seconds};
}

}  // namespace

Choice choose(const Load& load, Candidates candidates, Mode mode, const TeamRecord& team) {
  for (Candidate& candidate : candidates) {
    predict(load, candidate);
    if (mode != Mode::listed && candidate.excluded.empty())
      candidate.excluded = obstacle(load, candidate.profile->info);
  }
  if (mode == Mode::listed) return choose_listed(load, candidates);

  Candidate& best =
      cheapest(candidates, [=](auto& c) { return c.seconds() + unpaid_seconds(c, mode); });
  Candidate& hopeful =
      cheapest(candidates, [=](auto& c) { return hoped_seconds(c) + unpaid_seconds(c, mode); });
  if (&hopeful != &best) {
    give_all(candidates, hopeful);
    return {Reason::trial, hopeful.seconds()};
  }
  const double predicted = team.allowed ? form_team(load, candidates, best, mode) : 0;
  const double together = predicted > 0 && team.seconds > 0 ? team.seconds : predicted;
  if (predicted > 0) {
    // A team ties up more of the machine, so "auto" wants to have seen a clear gain.
    const bool gains = mode == Mode::all ? together < best.seconds()
                                         : team.seconds > 0 && together < 0.9 * best.seconds();
    // The leader alone may be faster than its prediction, which only a trial would show.
    if (gains && hoped_seconds(best) < together) {
      give_all(candidates, best);
      return {Reason::trial, best.seconds(), together};
    }
    if (gains || team.due_for_trial)
      return {gains ? Reason::shared : Reason::trial, together, together};
  }
  give_all(candidates, best);
  const bool is_held_back = &cheapest(candidates, [](auto& c) { return c.seconds(); }) != &best;
  return {is_held_back ? Reason::not_yet_paid : Reason::fastest, best.seconds(), together};
}

double credit_after(const Candidate& candidate, const Choice& choice) noexcept {
  const double credit = candidate.credit_seconds;
  if (candidate.share > 0) return std::max(credit - candidate.once_seconds(), 0.0);
  if (!candidate.excluded.empty() || credit >= candidate.once_seconds()) return credit;
  const double lost = choice.seconds - hoped_seconds(candidate);
  // Arrays that have moved bind all their calls to the device, those that it is slower at too.
  return std::max(credit + (candidate.move_seconds > 0 ? lost : std::max(lost, 0.0)), 0.0);
}

}  // namespace heddle::placement
