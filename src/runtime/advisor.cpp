#include "runtime/advisor.hpp"

#include <algorithm>

#include "core/hash.hpp"
#include "core/memory.hpp"
#include "heddle/warning.hpp"
#include "placement/explanation.hpp"
#include "runtime/registry.hpp"
#include "runtime/roaming.hpp"

namespace heddle {
namespace {

using placement::Candidate;
using placement::Kernels;
using placement::Mode;
using placement::Task;

constexpr std::size_t max_families = 4096;
/// From so many calls on, a family is worth trials.
constexpr std::int64_t repeating = 3;

/// The largest of the op's host arrays, which decides how fast they all travel.
const ConstView* largest_on_host(const Op& op) {
  const ConstView* largest = nullptr;
  for (const ConstView* view : views_of(op).all()) {
    if (view && view->on_host() && (!largest || view->bytes() > largest->bytes())) largest = view;
  }
  return largest;
}

double prior_of(const Seat& seat, std::uint64_t key) {
  const auto found = seat.profile.learnt.find(key);
  return found == seat.profile.learnt.end() ? 1 : found->second;
}

}  // namespace

Advisor& Advisor::instance() { return per_process<Advisor>(); }

Candidate Advisor::candidate_for(std::uint64_t kernels, Seat& seat, Record& record,
                                 std::uint64_t key, bool repeats) {
  Candidate candidate{&seat.profile, roster_.obstacle(seat)};
  const double prior = prior_of(seat, key);
  candidate.correction = record.alone.ratios.median(prior);
  candidate.team_correction = record.in_team.median(candidate.correction);
  if (!seat.profile.is_cpu()) {
    candidate.started = seat.gpu && seat.gpu->start_seconds() > 0;
    if (!record.is_loaded && candidate.started && !seat.gpu->is_inherited())
      record.is_loaded = seat.gpu->readiness.is_loaded(kernels);
    if (!record.is_loaded && !record.is_cached)
      record.is_cached = gpu::Readiness::is_cached(seat.profile.info.id, kernels);
    candidate.kernels = record.is_loaded ? Kernels::loaded
                                         : (*record.is_cached ? Kernels::cached : Kernels::absent);
  }
  // A hope alone never starts a driver.
  if (repeats && candidate.started && record.alone.trials.are_due()) {
    const double doubt = roster_.is_calibrated() ? 1.6 : 3;
    candidate.trial_correction = std::min(candidate.correction, prior) / doubt;
  }
  return candidate;
}

Advisor::Decision Advisor::decide(const Op& op, const Policy& policy) {
  roster_.update();
  std::deque<Seat>& seats = roster_.seats;
  const placement::Load load = placement::load_of(op);
  const bool roams = has_roaming(op);
  const bool on_host = is_on_host(op);
  const ConstView* const largest = largest_on_host(op);
  const auto locker = std::ranges::find_if(seats, [&](const Seat& seat) {
    return largest && seat.gpu && !seat.gpu->is_inherited() && seat.gpu->is_page_locked(*largest);
  });
  const std::uint64_t kernels = gpu::kernel_key(op);
  const std::uint64_t key = (Hash{} << load.family() << kernels << (locker != seats.end())).value;
  if (families_.size() >= max_families && !families_.contains(key)) families_.clear();
  Family& family = families_[key];
  family.seats.resize(seats.size());

  const bool repeats = on_host && family.calls >= repeating;
  candidates_.clear();
  for (std::size_t i = 0; i < seats.size(); ++i) {
    Seat& seat = seats[i];
    Candidate& candidate =
        candidates_.emplace_back(candidate_for(kernels, seat, family.seats[i], key, repeats));
    candidate.page_locked = locker != seats.end() && &*locker == &seat;
    candidate.credit_seconds = roams ? seat.roaming_credit_seconds : seat.credit_seconds;
    // Only calls on host data are timed, and on a GPU those are mostly transfers.
    if (!on_host && i > 0) candidate.correction = 1;
    if (policy.mode == Mode::listed && !seat.is_absent)
      candidate.excluded =
          std::ranges::contains(policy.listed, seat.backend()) ? "" : "it was not asked for";
    if (!roams) continue;
    for_each_move(op, seat.backend(), [&](const detail::Backend& from, double bytes) {
      if (const Seat& holder = roster_.seat_of(from); holder.gpu)
        candidate.move_seconds += holder.profile[Task::download].seconds(bytes);
      if (i > 0) candidate.move_seconds += seat.profile[Task::upload].seconds(bytes);
    });
  }
  placement::TeamRecord team{on_host, 0, family.calls >= repeating && family.team.trials.are_due()};
  if (!family.team.ratios.empty()) {
    const double cpu_seconds = seats[0].profile.kernel_seconds(load);
    team.seconds = cpu_seconds * family.team.ratios.median(std::numeric_limits<double>::infinity());
  }
  return {placement::choose(load, candidates_, policy.mode, team), key, family, roams};
}

void Advisor::settle(const Decision& decision, Plan& plan) {
  const auto& [choice, key, family, roams] = decision;
  plan.parts.clear();
  plan.family = key;
  plan.cpu_seconds = candidates_[0].predicted_seconds();
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    const Candidate& candidate = candidates_[i];
    Seat& seat = roster_.seats[i];
    (roams ? seat.roaming_credit_seconds : seat.credit_seconds) = credit_after(candidate, choice);
    const bool is_ready = candidate.once_seconds() == 0;
    if (candidate.share > 0) {
      plan.parts.push_back({seat.backend(), i, candidate.share,
                            candidate.predicted_seconds(candidate.share), is_ready,
                            candidate.page_locked});
      // Other threads go on without it, instead of all waiting for one compiler.
      if (!is_ready && !roams) ++seat.preparations;
    }
    if (candidate.share < 1)
      family.seats[i].alone.trials.passed_over(choice.seconds, candidate.seconds());
  }
  if (plan.parts.size() == 1 && choice.team_seconds > 0)
    family.team.trials.passed_over(choice.seconds, choice.team_seconds);
}

void Advisor::plan(const Op& op, const Policy& policy, Plan& plan) {
  if (policy.mode == Mode::all) load_drivers();
  for (;;) {
    std::unique_lock lock{mutex_};
    const Decision decision = decide(op, policy);
    std::size_t unlisted = 0;
    for (std::size_t i = 1; i < candidates_.size(); ++i) {
      if (candidates_[i].share > 0 && !roster_.seats[i].gpu) unlisted = i;
    }
    if (unlisted == 0) return settle(decision, plan);
    // The driver may have other devices than were expected, so the choice is made again.
    Seat& seat = roster_.seats[unlisted];
    const std::string api{seat.api()};
    ++seat.preparations;
    lock.unlock();
    platforms(api);
    lock.lock();
    --seat.preparations;
  }
}

detail::Backend& Advisor::home_for(const Op& op, const Policy& policy) {
  for (Plan chosen;;) {
    plan(op, policy, chosen);
    const Plan::Part& part = chosen.parts[0];
    gpu::Backend* const gpu = part.seat > 0 ? static_cast<gpu::Backend*>(part.backend) : nullptr;
    try {
      if (gpu) (void)gpu->resources();
      return *part.backend;
    } catch (const DeviceError& error) {
      set_aside(*gpu, error.what());
    }
  }
}

Placement Advisor::explain(const Op& op, const Policy& policy) {
  if (policy.mode == Mode::all) load_drivers();
  const std::scoped_lock lock{mutex_};
  roster_.update();
  // Neither the reference nor a context of the caller's has a profile.
  if (policy.listed.size() == 1 && roster_.seat_of(*policy.listed[0]).backend() != policy.listed[0])
    return {std::string{name_of(op)},
            {},
            {policy.listed[0]->info().id},
            "as named",
            roster_.is_calibrated()};
  const placement::Choice choice = decide(op, policy).choice;
  Placement placement =
      placement::explain(name_of(op), candidates_, choice, roster_.is_calibrated());
  std::erase_if(placement.predictions,
                [](const Prediction& p) { return p.excluded == Roster::absent; });
  return placement;
}

void Advisor::learn(const Plan& plan, double seconds) {
  const std::scoped_lock lock{mutex_};
  for (const Plan::Part& part : plan.parts) roster_.seats[part.seat].preparations -= !part.is_ready;
  const auto found = families_.find(plan.family);
  if (found == families_.end()) return;
  Family& family = found->second;
  family.seats.resize(roster_.seats.size());
  ++family.calls;
  if (!std::ranges::all_of(plan.parts, &Plan::Part::is_ready)) return;
  if (plan.parts.size() > 1) {
    family.team.ran(seconds, plan.cpu_seconds);
    for (const Plan::Part& part : plan.parts) {
      if (part.seconds > 0)
        family.seats[part.seat].in_team.add(part.seconds, part.predicted_seconds);
    }
  } else {
    family.seats[plan.parts[0].seat].alone.ran(seconds, plan.parts[0].predicted_seconds);
  }
  computed_seconds_ += seconds;
  if (computed_seconds_ > next_store_seconds_ && !roster_.is_calibrated()) store_lessons();
}

void Advisor::store_lessons() {
  next_store_seconds_ = 4 * computed_seconds_;
  placement::Profile profile = roster_.profile();
  for (placement::DeviceProfile& device : profile.devices) {
    const auto seat =
        std::ranges::find(roster_.seats, device.info.id, [](auto& s) { return s.profile.info.id; });
    const auto index = static_cast<std::size_t>(seat - roster_.seats.begin());
    if (device.learnt.size() > max_families / 8) device.learnt.clear();
    for (const auto& [key, family] : families_) {
      if (index < family.seats.size() && !family.seats[index].alone.ratios.empty())
        device.learnt[key] = family.seats[index].alone.ratios.median(prior_of(*seat, key));
    }
  }
  Roster::store_estimates(profile);
}

void Advisor::give_up(const Plan& plan) {
  const std::scoped_lock lock{mutex_};
  for (const Plan::Part& part : plan.parts) roster_.seats[part.seat].preparations -= !part.is_ready;
}

void Advisor::set_aside(const detail::Backend& backend, std::string_view failure) {
  const std::string line{failure.substr(0, failure.find('\n'))};
  std::unique_lock lock{mutex_};
  const bool is_news =
      std::exchange(roster_.seat_of(backend).failure, "it failed: " + line).empty();
  lock.unlock();
  if (is_news) detail::warn(line + "; it is set aside");
}

void Advisor::adopt(const placement::Profile& profile) {
  const std::scoped_lock lock{mutex_};
  roster_.update();
  roster_.adopt(profile);
  families_.clear();
}

}  // namespace heddle
