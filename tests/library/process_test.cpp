// Forks, and the end of the program.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <thread>

#include "support/devices.hpp"

namespace heddle::test {
namespace {

using testing::ExitedWithCode;
using Floats = std::vector<float>;

const Shape frame{600, 700};

class Process : public OnEachDevice {
 protected:
  /// Whether a call that is only polled, and so needs the queue's thread, gives the right result.
  bool adds_one(Queue& queue) {
    Floats result(frame.size());
    const Event event = filter(queue, add_one_, view(ones_, frame), view(result, frame));
    while (!event.done()) std::this_thread::yield();
    event.wait();
    return std::ranges::count(result, 2) == frame.size();
  }

  const Floats ones_ = Floats(frame.size(), 1);
  const Pipeline add_one_ = Pipeline{}.scale(1, 1);
};

template <class Work>
bool blames_the_fork(const Work& work) try {
  work();
  return false;
} catch (const DeviceError& error) {
  return std::string_view{error.what()}.contains("forked");
}

/// A child that hangs is ended by the alarm.
template <class Check>
void expect_in_forked_child(const Check& check, bool runs_exit_handlers = true) {
  const auto leave = runs_exit_handlers ? std::exit : _exit;
  GTEST_FLAG_SET(death_test_style, "fast");
  EXPECT_EXIT((alarm(60), leave(check() ? 0 : 1)), ExitedWithCode(0), "");
}

TEST_P(Process, AForkedChildHasTheCpuButNotTheParentsGpu) {
  std::optional<Queue> queue{std::in_place, device(), QueueOptions{.timed = true}};
  std::optional<Array<float>> array{std::in_place, device(), frame};
  std::optional<HostArray<float>> locked{std::in_place, device(), frame};
  std::optional<Event> ended = fill(*queue, *array, 3.0F);
  Queue cpu{"cpu"};
  ASSERT_TRUE(adds_one(*queue) && adds_one(cpu));
  ended->wait();
  expect_in_forked_child([&] {
    ended->wait();
    queue->wait();
    const bool as_promised = device().id() == "cpu"
                                 ? adds_one(*queue)
                                 : blames_the_fork([&] { adds_one(*queue); }) &&
                                       blames_the_fork([] { Queue{device()}.wait(); }) &&
                                       blames_the_fork([] { allocate(device(), DType::u8, {1}); });
    queue.reset();
    array.reset();
    locked.reset();
    ended.reset();
    return as_promised && adds_one(cpu);
  });
  EXPECT_TRUE(adds_one(*queue));
}

TEST_P(Process, CallsThatAForkCutsShortFailInTheChildAlone) {
  Array<float> total{device(), frame};
  Floats result(frame.size());
  Queue queue{device()};
  fill(queue, total, 0.0F);
  for (int i = 0; i < 200; ++i) filter(queue, add_one_, total, total);
  const Event last = download(queue, total, view(result, frame));
  const auto is_whole = [&] { return std::ranges::count(result, 200) == frame.size(); };
  // The exit handler of Intel's runtime waits for ever for the parent's commands.
  const bool on_cpu = device().id() == "cpu";
  expect_in_forked_child([&] { return blames_the_fork([&] { queue.wait(); }) || is_whole(); },
                         on_cpu);
  expect_in_forked_child([&] { return blames_the_fork([&] { last.wait(); }) || is_whole(); },
                         on_cpu);
  queue.wait();
  EXPECT_TRUE(is_whole());
}

TEST_P(Process, WorkMayStillBeQueuedAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave_work = [] {
    // With no cache, the driver's compiler is still at work.
    setenv("HEDDLE_CACHE_DIR", "/dev/null", 1);
    static Queue queue{device()};
    static Array<float> array{device(), frame};
    fill(queue, array, 1.0F);
    filter(queue, Pipeline{}.box(3), array, array).wait();
    for (int i = 0; i < 20; ++i) filter(queue, Pipeline{}.box(5).sobel(), array, array);
    alarm(120);
    std::exit(0);
  };
  EXPECT_EXIT(leave_work(), ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(, Process, testing::ValuesIn(device_ids()), device_label);

}  // namespace
}  // namespace heddle::test
