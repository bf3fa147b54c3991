// Many calls, many threads, many starts and ends.
#include <gtest/gtest.h>
#include <malloc.h>
#include <unistd.h>

#include <barrier>
#include <filesystem>
#include <fstream>
#include <thread>

#include "faulty_driver.hpp"
#include "mixed_calls.hpp"
#include "support/dice.hpp"

namespace heddle::test {
namespace {

class Soak : public OnEachDevice {};

struct Holdings {
  static Holdings now() {
    malloc_trim(0);
    std::int64_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> pages;
    const auto count = [](const char* folder) {
      return std::distance(std::filesystem::directory_iterator{folder}, {});
    };
    return {pages * sysconf(_SC_PAGESIZE) >> 10, live_driver_objects(),
            count("/proc/self/fd") + count("/proc/self/task")};
  }

  std::int64_t kibibytes;
  std::int64_t driver_objects;
  std::int64_t files_and_threads;
};

TEST_P(Soak, EightThreadsStayRightAndHoldNoMoreInTheEnd) {
  constexpr int thread_count = 8, laps = 5;
  const int calls = setting("HEDDLE_TEST_CALLS", 10'000);
  std::vector<Holdings> holdings;
  std::barrier lap_end{thread_count, [&]() noexcept { holdings.push_back(Holdings::now()); }};
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      Dice dice(thread);
      Queue queue{thread == 0 ? "auto" : GetParam(), {.blocking = thread % 2 == 1}};
      for (int lap = 0; lap < laps; ++lap, lap_end.arrive_and_wait()) {
        for (int call = 0; call < calls / laps / thread_count; ++call)
          wrong +=
              !mixed_call_is_right(dice.below(kinds_of_call), 1 + dice.below(100), queue, device());
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
  for (const Holdings& held : holdings)
    std::cout << held.kibibytes << " KiB, " << held.driver_objects << " driver objects, "
              << held.files_and_threads << " files and threads\n";
  // The first laps compile. The pool's markers come and go with the threads' timing.
  const Holdings& early = holdings[1];
  EXPECT_LT(holdings.back().driver_objects, early.driver_objects + 500);
  EXPECT_LT(holdings.back().files_and_threads, early.files_and_threads + 8);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  EXPECT_LT(holdings.back().kibibytes, early.kibibytes + 2048);
#endif
}

TEST_P(Soak, QueuesOpenAndCloseAHundredTimes) {
  std::int64_t objects = 0;
  for (int round = 0; round < 100; ++round) {
    if (round == 50) objects = live_driver_objects();
    const Device used{round % 2 == 0 ? GetParam() : "cpu"};
    Queue queue{used};
    ASSERT_TRUE(mixed_call_is_right(round / 2 % kinds_of_call, 1 + round, queue, used)) << round;
  }
  EXPECT_LT(live_driver_objects(), objects + 20);
}

TEST_P(Soak, AProgramWithGlobalArraysAndWorkLeftExitsWellEveryTime) {
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("leaves_work");
  const std::string command =
      "HEDDLE_DEVICE=" + GetParam() + " timeout 100 '" + program.string() + "'";
  // NOLINTNEXTLINE(bugprone-command-processor)
  for (int run = 0; run < scaled(50); ++run) ASSERT_EQ(std::system(command.c_str()), 0) << run;
}

INSTANTIATE_TEST_SUITE_P(, Soak, testing::ValuesIn(device_ids()), device_label);

}  // namespace
}  // namespace heddle::test
