// Order, asynchrony, times, failures and replay.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "core/fail.hpp"
#include "gpu/backend.hpp"
#include "gpu/device_copy.hpp"
#include "ops/host_backend.hpp"
#include "support/devices.hpp"
#include "support/filter_cases.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Floats = std::vector<float>;

const Shape picture{300, 400};

/// A device whose filter blocks until the test lets it go, and then fails or sets its output to 5.
class Gate {
 public:
  explicit Gate(bool fails = false) { current() = this, fails_ = fails; }
  [[nodiscard]] Device device() { return Device{backend_}; }
  void open() { opened_.set_value(); }

 private:
  static Gate*& current() {
    static Gate* gate = nullptr;
    return gate;
  }
  static void run(const FilterOp& op) {
    current()->is_open_.wait();
    if (current()->fails_) fail_device("gate: it broke");
    std::fill_n(reinterpret_cast<float*>(op.output.data()), op.output.shape().size(), 5.0F);
  }

  HostBackend backend_{{}, {run, {}, {}, {}, {}, {}, {}, 0}};
  std::promise<void> opened_;
  std::future<void> is_open_ = opened_.get_future();
  bool fails_;
};

class Queues : public OnEachDevice {
 protected:
  Floats first_ = Floats(picture.size(), 1);
  Floats second_ = Floats(picture.size(), 0);
  const View a_ = view(first_, picture);
  const View b_ = view(second_, picture);
  const Pipeline add_one_ = Pipeline{}.scale(1, 1);
};

TEST_P(Queues, AChainNeedsNoWaits) {
  Queue queue{device()};
  Array<float> even{device(), picture};
  Array<float> odd{device(), picture};
  upload(queue, a_, even);
  for (int i = 0; i < 100; ++i) {
    filter(queue, add_one_, even, odd);
    filter(queue, add_one_, odd, even);
  }
  download(queue, even, b_);
  queue.wait();
  EXPECT_THAT(second_, Each(201));
}

TEST_P(Queues, CallsReturnAtOnceAndWaitForAnotherDevice) {
  Gate gate;
  Queue held{gate.device()};
  Queue queue{device()};
  queue.wait_for(filter(held, {}, b_, a_));
  const Event sum = filter(queue, add_one_, a_, b_);
  EXPECT_FALSE(sum.done());
  gate.open();
  // Polling alone must be enough: the work goes on without a wait.
  while (!sum.done()) std::this_thread::yield();
  EXPECT_THAT(second_, Each(6));
  EXPECT_EQ(sum.device(), device());
}

TEST_P(Queues, AnEventOrdersTwoQueuesOfOneDevice) {
  Queue writer{device()};
  Queue reader{device()};
  Array<float> array{device(), picture};
  for (int round = 0; round < 5; ++round) {
    Event last = fill(writer, array, static_cast<float>(round));
    for (int i = 0; i < 20; ++i) last = filter(writer, add_one_, array, array);
    reader.wait_for(last);
    download(reader, array, b_).wait();
    EXPECT_THAT(second_, Each(round + 20));
  }
}

TEST_P(Queues, AFailureSurfacesOnWaitAndDropsWhatFollows) {
  Gate gate{/*fails=*/true};
  Queue failing{gate.device()};
  Queue queue{device()};
  queue.wait_for(filter(failing, {}, b_, a_));
  const Event dropped = filter(queue, add_one_, a_, b_);
  gate.open();
  EXPECT_THAT([&] { queue.wait(); }, ThrowsMessage<DeviceError>(HasSubstr("it broke")));
  EXPECT_THROW(dropped.wait(), DeviceError);
  EXPECT_THROW(failing.wait(), DeviceError);
  EXPECT_THAT(second_, Each(0));

  filter(queue, add_one_, a_, b_);
  queue.wait();
  EXPECT_THAT(second_, Each(2));
}

TEST_P(Queues, AnEventOutlivesItsQueue) {
  std::optional<Event> event;
  {
    Queue queue{device()};
    event = filter(queue, add_one_, a_, b_);
  }
  EXPECT_TRUE(event->done());
  event->wait();
  EXPECT_THAT(second_, Each(2));
}

TEST_P(Queues, ABlockingCallHasEndedWhenItReturns) {
  Queue queue{device(), {.blocking = true}};
  EXPECT_TRUE(filter(queue, add_one_, a_, b_).done());
  EXPECT_THAT(second_, Each(2));
}

TEST_P(Queues, TimedEventsLieOnTheHostsClock) {
  Queue queue{device(), {.timed = true}};
  const auto before = std::chrono::steady_clock::now();
  // A strided view, so that even a device which shares host memory must upload.
  const Event event = filter(queue, Pipeline{}.box(3), a_.slice(1, 0, 399), b_.slice(1, 0, 399));
  std::vector<Phase> phases;
  const auto spans = event.spans();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - before;
  for (const Span& span : spans) {
    if (span.phase != Phase::compile) phases.push_back(span.phase);
    EXPECT_GT(span.seconds, 0);
    const std::chrono::duration<double> start = span.start - before;
    EXPECT_NEAR(start.count(), wall.count() / 2, wall.count() / 2 + 0.01);
  }
  const std::vector on_gpu{Phase::upload, Phase::kernel, Phase::download};
  EXPECT_EQ(phases, device().id() == "cpu" ? std::vector{Phase::kernel} : on_gpu);
  EXPECT_GE(event.seconds(), spans.back().seconds);
  Queue plain{device()};
  EXPECT_THAT([&] { (void)filter(plain, {}, a_, b_).seconds(); },
              ThrowsMessage<InputError>(HasSubstr("timed")));
}

TEST_P(Queues, ASequenceRunsOnlyWhenReplayed) {
  Queue queue{device()};
  Array<float> total{device(), picture};
  fill(queue, total, 0.0F);
  // The wrapping stage takes a launch of its own, with scratch memory that the sequence must keep.
  const Pipeline two_launches = Pipeline{}.box(2).scale(1, 1).box(2, Border::wrap);
  const Sequence resident = queue.record([&] {
    Array<float> scratch{device(), picture};
    filter(queue, add_one_, total, scratch);
    filter(queue, two_launches, scratch, total);
    filter(queue, add_one_, total, total);
  });
  const Sequence with_host = queue.record([&] {
    queue.replay(resident);
    download(queue, total, b_);
  });
  queue.wait();
  EXPECT_THAT(second_, Each(0));
  for (int i = 0; i < 3; ++i) queue.replay(resident);
  queue.replay(with_host).wait();
  EXPECT_THAT(second_, Each(12));
  queue.replay(queue.record([] {})).wait();
}

TEST_P(Queues, AutoRunsWhereTheDataIs) {
  Queue queue{"auto"};
  Array<float> array{device(), picture};
  EXPECT_EQ(filter(queue, add_one_, a_, b_).device().id(), "cpu");
  EXPECT_EQ(filter(queue, add_one_, b_, array).device(), device());
  download(queue, array, a_);
  filter(queue, add_one_, a_, b_).wait();
  EXPECT_THAT(second_, Each(4));
}

TEST_P(Queues, ThreadsDoNotDisturbEachOther) {
  std::vector<std::jthread> threads;
  for (int t = 1; t <= 8; ++t) {
    threads.emplace_back([weight = static_cast<float>(t)] {
      const Pipeline pipeline = Pipeline{}.correlate({3, 3, Floats(9, weight)});
      const Floats ones(std::size_t{256} * 256, 1);
      Queue queue{device()};
      for (int i = 0; i < scaled(200); ++i) {
        Floats result(ones.size());
        filter(queue, pipeline, view(ones, {256, 256}), view(result, {256, 256})).wait();
        ASSERT_EQ(std::ranges::count(result, 9 * weight), result.size());
      }
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, Queues, testing::ValuesIn(device_ids()), device_label);

TEST(Failures, RunningOutOfHostMemoryIsADeviceError) {
  HostBackend full{{},
                   {[](const FilterOp&) { throw std::bad_alloc{}; }, {}, {}, {}, {}, {}, {}, 0}};
  Queue queue{Device{full}};
  const View image = allocate(DType::u8, {2, 2});
  EXPECT_THAT([&] { filter(queue, {}, image, image).wait(); },
              ThrowsMessage<DeviceError>(HasSubstr("out of host memory")));
}

class KernelCaches : public OnEachDevice {};

TEST_P(KernelCaches, CompileOnceAndSurviveDamage) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path{testing::TempDir()} / fmt::format("heddle-cache-{}", getpid());
  const std::string usual = std::getenv("HEDDLE_CACHE_DIR") ? std::getenv("HEDDLE_CACHE_DIR") : "";
  setenv("HEDDLE_CACHE_DIR", folder.c_str(), 1);
  driver::Context& context = *static_cast<gpu::Backend&>(device().backend()).resources().context;
  const auto compilations_in_a_new_process = [&] {
    Trace trace;
    gpu::KernelCache{context}.get(
        gpu::DeviceCopy::source({4, 1, 2, false, false}, context.traits().dialect, 64), &trace);
    return trace.on_host.size();
  };
  EXPECT_EQ(compilations_in_a_new_process(), 1);
  EXPECT_EQ(compilations_in_a_new_process(), 0);
  const fs::path file = *fs::directory_iterator{folder / "kernels"};
  fs::resize_file(file, fs::file_size(file) - 100);
  EXPECT_EQ(compilations_in_a_new_process(), 1);
  EXPECT_EQ(compilations_in_a_new_process(), 0);
  EXPECT_EQ(fs::status(folder / "kernels").permissions(), fs::perms::owner_all);

  fs::remove_all(folder);
  std::ofstream{folder} << "a file where the folder should be";
  EXPECT_EQ(compilations_in_a_new_process(), 1);
  fs::remove(folder);
  setenv("HEDDLE_CACHE_DIR", usual.c_str(), 1);
}

INSTANTIATE_TEST_SUITE_P(, KernelCaches, testing::ValuesIn(gpu_ids()), device_label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(KernelCaches);

}  // namespace
}  // namespace heddle::test
