// The choice of devices, on invented profiles.
#include "placement/choice.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <utility>

#include "placement/breakeven.hpp"
#include "placement/history.hpp"
#include "support/dice.hpp"

namespace heddle::placement {
namespace {

using Reason = Choice::Reason;

/// Does `rate` of any task a second. A link of 10 GB/s leads to each but the CPU.
DeviceProfile invented(const std::string& id, double rate, double overhead = 0) {
  DeviceProfile profile;
  profile.info.id = id;
  profile.info.hardware = id == "cpu" ? "host" : id;
  profile.info.memory_bytes = std::int64_t{16} << 30;
  profile.info.has_f64 = profile.info.same_bits = true;
  profile.info.shares_host_memory = id == "cpu";
  profile.start_seconds = profile.compile_seconds = id == "cpu" ? 0 : 0.3;
  for (std::size_t task = 0; task < task_count; ++task)
    profile.curves[task] =
        Curve::line(overhead, task < std::to_underlying(Task::upload) ? rate : 10e9);
  return profile;
}

/// Compute-bound, with `bytes` to send each way.
Load heavy(double operations, double bytes = 0) {
  return {.traffic = {Task::gemv, 0},
          .arithmetic = {Task::gemm_f32, operations},
          .read_bytes = bytes,
          .written_bytes = bytes,
          .most_parts = 1 << 20,
          .api = ""};
}

class Choosing : public testing::Test {
 protected:
  Candidate& add(DeviceProfile profile) {
    return candidates_.emplace_back(Candidate{&profiles_.emplace_back(std::move(profile))});
  }

  /// The ids that get a share.
  std::string chosen(const Load& load, Mode mode = Mode::fastest, const TeamRecord& team = {}) {
    result_ = candidates_;
    choice_ = choose(load, result_, mode, team);
    std::string ids;
    for (const Candidate& candidate : result_) {
      if (candidate.share > 0) ids += (ids.empty() ? "" : ",") + candidate.profile->info.id;
    }
    return ids;
  }

  /// How many calls the CPU gets before another device does.
  int calls_until_moved(const Load& load) {
    int calls = 0;
    for (; calls < 10'000 && chosen(load) == "cpu"; ++calls) {
      for (std::size_t i = 0; i < result_.size(); ++i)
        candidates_[i].credit_seconds = credit_after(result_[i], choice_);
    }
    return calls;
  }

  std::deque<DeviceProfile> profiles_{invented("cpu", 1e11)};
  std::vector<Candidate> candidates_{{&profiles_[0]}};
  std::vector<Candidate> result_;
  Choice choice_{};
};

TEST(AFilter, TravelsLongerIfMostOfItGoesOneWay) {
  const auto seconds = [](double read, double written) {
    const Load load{.traffic = {Task::filter, 0},
                    .arithmetic = {Task::wide_filter, 0},
                    .read_bytes = read,
                    .written_bytes = written,
                    .api = ""};
    return invented("cuda:0", 1e12).transfer_seconds(load, false);
  };
  EXPECT_NEAR(seconds(20e6, 20e6), 4e-3, 1e-9);
  EXPECT_NEAR(seconds(30e6, 10e6), 5e-3, 1e-9);
  EXPECT_NEAR(seconds(10e6, 30e6), 5e-3, 1e-9);
}

TEST_F(Choosing, CountsTransfers) {
  add(invented("cuda:0", 1e13));
  EXPECT_EQ(chosen(heavy(1e9, 1e6)), "cuda:0");
  EXPECT_EQ(chosen(heavy(1e9, 1e8)), "cpu");
  EXPECT_NEAR(result_[1].transfer_seconds, 0.02, 1e-9);
}

TEST_F(Choosing, StartsADriverOnlyOnceThatHasPaid) {
  Candidate& gpu = add(invented("cuda:0", 1e13));
  gpu.started = false;
  gpu.kernels = Kernels::absent;
  EXPECT_EQ(chosen(heavy(1e9)), "cpu");
  EXPECT_EQ(choice_.reason, Reason::not_yet_paid);
  EXPECT_EQ(chosen(heavy(1e11)), "cuda:0");
  // 0.6 s, at 9.9 ms a call.
  EXPECT_EQ(calls_until_moved(heavy(1e9)), 60);
  EXPECT_EQ(credit_after(result_[1], choice_), 0);
}

TEST_F(Choosing, CachedKernelsPaySooner) {
  add(invented("cuda:0", 1e13)).kernels = Kernels::cached;
  EXPECT_EQ(calls_until_moved(heavy(1e9)), 1);
}

TEST_F(Choosing, NeverStartsADeviceThatIsSlower) {
  add(invented("cuda:0", 1e13)).started = false;
  EXPECT_EQ(calls_until_moved(heavy(1e9, 1e8)), 10'000);
}

TEST_F(Choosing, CountsWhereTheDataIs) {
  add(invented("cuda:0", 5e10));
  EXPECT_EQ(chosen(heavy(1e9)), "cpu");
  candidates_[0].move_seconds = 0.1;
  EXPECT_EQ(chosen(heavy(1e9)), "cuda:0");
}

TEST_F(Choosing, LeavesOutWhatCannotGiveTheAnswer) {
  add(invented("opencl:0", 1e13));
  DeviceInfo& info = profiles_[1].info;
  info.has_f64 = info.same_bits = false;
  for (const auto& demand : std::initializer_list<void (*)(Load&)>{
           [](Load& l) { l.needs_f64 = true; }, [](Load& l) { l.needs_same_bits = true; },
           [](Load& l) { l.room_bytes = 1e12; }, [](Load& l) { l.api = "cpu"; }}) {
    Load load = heavy(1e9);
    EXPECT_EQ(chosen(load), "opencl:0");
    demand(load);
    EXPECT_EQ(chosen(load, Mode::all), "cpu");
    EXPECT_NE(result_[1].excluded, "");
  }
}

TEST_F(Choosing, OneSpikeMisleadsNothing) {
  add(invented("cuda:0", 1e9));
  profiles_[0] = invented("cpu", 1e6 / 190e-6);
  for (int spike = 0; spike < 10; ++spike) {
    Ratios ratios;
    for (int sample = 0; sample < 10; ++sample) {
      ratios.add(sample == spike ? 100e-3 : 190e-6, 190e-6);
      candidates_[0].correction = ratios.median(1);
      EXPECT_EQ(chosen(heavy(1e6)), "cpu");
    }
  }
}

TEST_F(Choosing, RealTimesOverruleThePrediction) {
  add(invented("cuda:0", 5e10));
  Ratios ratios;
  for (int sample = 0; sample < 2; ++sample) ratios.add(3, 1);
  candidates_[0].correction = ratios.median(1);
  EXPECT_EQ(chosen(heavy(1e9)), "cuda:0");
}

TEST_F(Choosing, OnlyACloseRivalGetsATrial) {
  add(invented("cuda:0", 8e10)).trial_correction = 1 / 1.6;
  EXPECT_EQ(chosen(heavy(1e9)), "cuda:0");
  EXPECT_EQ(choice_.reason, Reason::trial);
  EXPECT_EQ(chosen(heavy(1e9, 1e8)), "cpu");
}

TEST(Trials, TakeAboutAHundredthOfTheTime) {
  Trials trials;
  int runs = 0;
  for (int call = 0; call < 100'000; ++call) {
    runs += trials.are_due();
    trials.are_due() ? trials.ran(2) : trials.passed_over(1, 2);
  }
  EXPECT_GT(runs, 100);
  EXPECT_LE(2 * runs, 1050);
}

/// Calls take five times as long for the first millisecond.
void run_after_a_pause(History& history, const std::function<bool(double)>& goes_on) {
  for (double elapsed = 0; goes_on(elapsed);) {
    const double seconds = elapsed < 1e-3 ? 100e-6 : 20e-6;
    elapsed += seconds;
    history.ran(seconds, 20e-6);
  }
}

TEST(Trials, OutlastTheWakingOfThreads) {
  History history;
  run_after_a_pause(history, [&](double) { return history.trials.are_due(); });
  EXPECT_NEAR(history.ratios.median(1), 1, 1e-9);
  run_after_a_pause(history, [&](double elapsed) {
    EXPECT_NEAR(history.ratios.median(1), 1, 1e-9) << "a pause has unseated the favourite";
    return elapsed < 3e-3;
  });
}

TEST(Trials, AreJudgedByTheirOwnTimes) {
  History history;
  for (int call = 0; call < 20; ++call) history.ran(5, 1);
  while (!history.trials.are_due()) history.trials.passed_over(2, 5);
  while (history.trials.are_due()) history.ran(1, 1);
  EXPECT_EQ(history.ratios.median(9), 1);
}

TEST_F(Choosing, TheLeaderOfATeamIsTriedAlone) {
  Candidate& card = add(invented("cuda:0", 3e11));
  EXPECT_EQ(chosen(heavy(1e11), Mode::all), "cpu,cuda:0");
  card.trial_correction = 1 / 1.6;
  EXPECT_EQ(chosen(heavy(1e11), Mode::all), "cuda:0");
  EXPECT_EQ(choice_.reason, Reason::trial);
}

TEST_F(Choosing, SharesFollowSpeed) {
  add(invented("cuda:0", 3e11));
  EXPECT_EQ(chosen(heavy(1e11), Mode::all), "cpu,cuda:0");
  EXPECT_NEAR(result_[1].share, 0.75, 1e-6);
  candidates_[1].team_correction = 3;
  EXPECT_EQ(chosen(heavy(1e11), Mode::listed), "cpu,cuda:0");
  EXPECT_NEAR(result_[1].share, 0.5, 1e-6);
}

TEST_F(Choosing, AutoSharesOnlyAfterATrialHasShownAGain) {
  add(invented("cuda:0", 2e11));
  EXPECT_EQ(chosen(heavy(1e11)), "cuda:0");
  EXPECT_EQ(chosen(heavy(1e11), Mode::fastest, {.due_for_trial = true}), "cpu,cuda:0");
  EXPECT_EQ(chosen(heavy(1e11), Mode::fastest, {.seconds = 0.35}), "cpu,cuda:0");
  EXPECT_EQ(chosen(heavy(1e11), Mode::all, {.seconds = 0.6}), "cuda:0");
}

TEST_F(Choosing, DevicesOnOnePieceOfHardwareDoNotAddUp) {
  add(invented("opencl:0", 0.9e11));
  profiles_[1].info.hardware = "host";
  EXPECT_EQ(chosen(heavy(1e11), Mode::all), "cpu");
  EXPECT_EQ(chosen(heavy(1e11), Mode::listed), "cpu,opencl:0");
}

TEST_F(Choosing, AListUsesEvenASlowDeviceIfThereIsWorkEnough) {
  add(invented("opencl:0", 1e6, 1e-3));
  EXPECT_EQ(chosen(heavy(1e6), Mode::listed), "cpu,opencl:0");
  EXPECT_EQ(chosen(heavy(1e3), Mode::listed), "cpu");
  EXPECT_EQ(chosen(heavy(1e6), Mode::all), "cpu");
}

TEST_F(Choosing, FiveCardsAreNoSlowerThanOne) {
  for (int i = 0; i < 5; ++i) add(invented("cuda:" + std::to_string(i), 1e12, 10e-6));
  profiles_[0] = invented("cpu", 1e11, 1e-6);
  profiles_[0][Task::sort_keys] = Curve::line(1e-6, 1e9);
  const View keys = allocate(DType::u32, {1 << 20});
  const View few = allocate(DType::f32, {1024});
  for (const Mode mode : {Mode::fastest, Mode::all}) {
    EXPECT_EQ(chosen(load_of(SortOp{keys, {}, keys, {}, {}}), mode), "cuda:0");
    EXPECT_EQ(chosen(load_of(make_map(Elementwise::add, few, few, few, 1)), mode), "cpu");
  }
}

TEST_F(Choosing, AnyChoiceIsWholeAndNoWorseThanTheBestSingleDevice) {
  test::Dice dice{1};
  const auto any = [&](float least, float most) {
    return std::pow(10.0, dice.between(least, most));
  };
  for (int round = 0; round < 2000; ++round) {
    candidates_.resize(1);
    for (std::int64_t i = dice.below(5); i > 0; --i)
      add(invented("cuda:" + std::to_string(i), any(9, 13), any(-6, -3)));
    Load load = heavy(any(2, 12), any(0, 9));
    load.most_parts = 1 + dice.below(6);
    const Mode mode = dice.one_of({Mode::fastest, Mode::all, Mode::listed});
    chosen(load, mode);
    double sum = 0;
    for (const Candidate& candidate : result_) {
      ASSERT_GE(candidate.share, 0);
      sum += candidate.share;
      ASSERT_TRUE(mode == Mode::listed || choice_.seconds <= candidate.seconds());
    }
    ASSERT_NEAR(sum, 1, 1e-9);
    ASSERT_LE(std::ranges::count_if(result_, [](auto& c) { return c.share > 0; }), load.most_parts);
  }
}

TEST(Breakeven, IsWhereTheTimesCross) {
  const Probe& add = *std::ranges::find(probes(), "add", &Probe::name);
  // 12 bytes an element: 120 ps on the CPU, and 12 ps after 108 us on the card.
  const auto [host, resident] =
      breakeven(add, invented("cpu", 1e11), invented("cuda:0", 1e12, 108e-6));
  EXPECT_FALSE(host.size);
  EXPECT_NEAR(static_cast<double>(resident.size.value_or(0)), 1.1e6, 0.1e6);
}

}  // namespace
}  // namespace heddle::placement
