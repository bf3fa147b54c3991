// "auto" on real devices, misled by invented profiles so that it has reason to leave the CPU.
#include <gmock/gmock.h>

#include "core/os.hpp"
#include "core/strided.hpp"
#include "runtime/registry.hpp"
#include "support/misleading_profile.hpp"
#include "support/numeric_cases.hpp"

namespace heddle::test {
namespace {

class Auto : public OnEachDevice {
 protected:
  Dice dice_{3};
  Queue queue_{"auto"};
  const View x_ = random_numbers(DType::f32, {100'000}, dice_);
  const View sums_ = allocate(DType::f32, x_.shape());
};

TEST_P(Auto, GoesWhereItSaysAndExplainingRunsNothing) {
  favour(device(), 1e15);
  fill(queue_, sums_, 7.0F);
  const auto placements = queue_.explain([&] {
    add(queue_, x_, x_, sums_);
    sum(queue_, x_);
  });
  ASSERT_EQ(placements.size(), 2);
  EXPECT_THAT(placements[0].chosen, testing::ElementsAre(device().id()));
  EXPECT_THAT(to_string(placements[1]), testing::StartsWith("sum"));
  EXPECT_EQ(*reinterpret_cast<const float*>(sums_.data()), 7);
  EXPECT_EQ(add(queue_, x_, x_, sums_).device(), device());
  EXPECT_TRUE(verify(Elementwise::add, x_, x_, sums_).passed());
}

TEST_P(Auto, LearnsThatADeviceIsSlowerThanPredicted) {
  // The CPU is to take a nanosecond, which the device will not live up to.
  favour(device(), 1e17, 0.7e15);
  EXPECT_EQ(add(queue_, x_, x_, sums_).device(), device());
  bool came_back = false;
  // It learns from a millisecond of calls, and none takes under a microsecond.
  for (int call = 0; call < 1000 && !came_back; ++call)
    came_back = add(queue_, x_, x_, sums_).device().id() == "cpu";
  EXPECT_TRUE(came_back);
}

TEST_P(Auto, MovesRoamingArraysOnceThatHasPaidAndLeavesThemThere) {
  // A call takes the CPU 0.8 s, and bringing the array to the device takes 4 s.
  favour(device(), 1e5, 1e6);
  Array<float> array{x_.shape()};
  const View part = array.view().slice(0, 0, 50'000);
  upload(queue_, x_, array);
  EXPECT_EQ(add(queue_, array, array, array).device().id(), "cpu");
  EXPECT_EQ(array.device().id(), "cpu");
  favour(device(), 1e5, 1e4);
  EXPECT_EQ(add(queue_, part, part, part).device(), device());
  EXPECT_EQ(array.device(), device());
  Queue other{"cpu"};
  other.wait_for(add(queue_, array, array, array));
  EXPECT_EQ(array.device(), device());
  other.replay(other.record([&] { add(other, array, array, sums_); })).wait();
  EXPECT_EQ(array.device().id(), "cpu");
  const auto at = [](const View& host, int i) {
    return reinterpret_cast<const float*>(host.data())[i];
  };
  EXPECT_EQ(at(sums_, 49'999), 16 * at(x_, 49'999));
  EXPECT_EQ(at(sums_, 50'000), 8 * at(x_, 50'000));
}

TEST_P(Auto, KeepsARoamingArrayWhoseMoveIsDropped) {
  Array<float> array{x_.shape()};
  upload(queue_, x_, array).wait();
  Queue failing{device()};
  // Petabytes, which the device refuses before it reads any.
  const std::int64_t side = std::int64_t{1} << 25;
  const View huge{sums_.data(), DType::f32, {side * side}};
  add(failing, huge, huge, huge);
  add(failing, array, array, sums_);
  EXPECT_THROW(failing.wait(), DeviceError);
  download(queue_, array, sums_).wait();
  EXPECT_TRUE(same_bits(sums_, x_));
}

TEST_P(Auto, FinishesElsewhereWhatADeviceHasNoRoomFor) {
  if (device().info().kind == "gpu") GTEST_SKIP() << "it would fill a card that others may need";
  favour(device(), 1e15);
  std::vector<View> ballast;
  for (std::int64_t bytes = device().info().memory_bytes / 16; bytes > 10'000;) {
    try {
      ballast.push_back(allocate(device(), DType::u8, {bytes}));
    } catch (const DeviceError&) {
      bytes /= 2;
    }
  }
  // With gaps, so that the device cannot use it where it lies.
  const View input = column(random_numbers(DType::f32, {100'000, 2}, dice_), 0);
  EXPECT_EQ(add(queue_, input, input, sums_).device().id(), "cpu");
  EXPECT_TRUE(verify(Elementwise::add, input, input, sums_).passed());
  const auto placement = queue_.explain([&] { add(queue_, input, input, sums_); }).at(0);
  EXPECT_THAT(to_string(placement), testing::HasSubstr("out of memory"));
}

INSTANTIATE_TEST_SUITE_P(, Auto, testing::ValuesIn(gpu_ids()), device_label);

/// Exits with 0 if a loop stays on the CPU for a while without a driver, and then moves.
void loop_until_moved() {
  Dice dice{1};
  const View x = random_numbers(DType::f32, {1'000'000}, dice);
  const View sums = allocate(DType::f32, x.shape());
  Queue queue{"auto"};
  int calls = 0;
  for (; calls < 100'000 && add(queue, x, x, sums).device().id() == "cpu"; ++calls) {
    if (std::ranges::any_of(gpu_apis, loaded_platforms)) std::exit(1);
  }
  std::exit(calls > 1 && calls < 100'000 && verify(Elementwise::add, x, x, sums).passed() ? 0 : 2);
}

TEST(ANewProgram, LoadsTheDriverInItsStoredProfileOnceThatHasPaid) {
  // The program is started again for the last statement, and must not load a driver on its way
  // there.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::string folder =
      os::environment("HEDDLE_TEST_STORED")
          .value_or(fmt::format("{}heddle-profile-{}", testing::TempDir(), os::process_id()));
  const auto usual = os::environment("HEDDLE_CACHE_DIR");
  if (!os::environment("HEDDLE_TEST_STORED")) {
    if (devices().size() == 2) GTEST_SKIP() << "no CUDA or OpenCL device";
    placement::Profile profile = misleading_profile(devices()[1], 1e15, 10e9);
    profile.devices[1].start_seconds = 0.05;
    setenv("HEDDLE_TEST_STORED", folder.c_str(), 1);
    setenv("HEDDLE_CACHE_DIR", folder.c_str(), 1);
    ASSERT_TRUE(placement::store_profile(profile));
  }
  EXPECT_EXIT(loop_until_moved(), testing::ExitedWithCode(0), "");
  setenv("HEDDLE_CACHE_DIR", usual.value_or("").c_str(), 1);
  unsetenv("HEDDLE_TEST_STORED");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace heddle::test
