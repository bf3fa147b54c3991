// Every driver call fails in turn.
#include <gmock/gmock.h>

#include "core/os.hpp"
#include "faulty_driver.hpp"
#include "gpu/backend.hpp"
#include "mixed_calls.hpp"
#include "runtime/advisor.hpp"
#include "support/devices.hpp"
#include "support/misleading_profile.hpp"

namespace heddle::test {
namespace {

constexpr std::array failures{Failure::refusal, Failure::out_of_memory, Failure::lost_device};

class Faults : public OnEachDevice {
 protected:
  /// The same device, not started, and one that can be destroyed.
  static std::unique_ptr<gpu::Backend> fresh_backend() {
    std::vector<driver::PlatformEntry> platforms;
    const std::string& id = device().id();
    reinterpret_cast<driver::ListPlatforms*>(
        os::plugin_symbol(id.substr(0, id.find(':')), "heddle_list_platforms"))(platforms);
    for (driver::PlatformEntry& platform : platforms) {
      for (driver::DeviceEntry& entry : platform.devices) {
        entry.info.id = id;
        if (entry.handle == static_cast<gpu::Backend&>(device().backend()).handle)
          return std::make_unique<gpu::Backend>(std::move(entry));
      }
    }
    return nullptr;
  }

  /// It must be right or throw a DeviceError. False once `call` is past its last driver call.
  static bool survives(Failure failure, int call, const std::function<bool()>& is_right) {
    const Injection injection{failure, call};
    try {
      EXPECT_TRUE(is_right()) << "after call " << call << ", " << Injection::victim();
    } catch (const DeviceError& error) {
      EXPECT_TRUE(Injection::victim()) << error.what();
    }
    return Injection::victim() && !HasFailure();
  }
};

TEST_P(Faults, WhileOpsRunLeaveTheQueueUsableAndNothingBehind) {
  const std::int64_t objects = live_driver_objects();
  int injected = 0;
  {
    const auto backend = fresh_backend();
    const Device flaky{*backend};
    for (int kind = 0; kind < kinds_of_call; ++kind) {
      for (const Failure failure : failures) {
        for (int call = 0, more = true; more; ++call, ++injected) {
          SCOPED_TRACE(fmt::format("kind {}, failure {}", kind, static_cast<int>(failure)));
          // The first time, there are only the kernels. What a queue keeps is made under faults.
          if (call == 0) {
            Queue first{flaky};
            ASSERT_TRUE(mixed_call_is_right(kind, 1, first, flaky));
          }
          Queue queue{flaky};
          more =
              survives(failure, call, [&] { return mixed_call_is_right(kind, 2, queue, flaky); });
          ASSERT_TRUE(mixed_call_is_right(kind, 3, queue, flaky)) << "after call " << call;
        }
      }
    }
  }
  EXPECT_GT(injected, 300);
  EXPECT_EQ(live_driver_objects(), objects);
}

TEST_P(Faults, WhileStartingAndCompilingLeaveTheDeviceUsableAndNothingBehind) {
  // This source is never cached.
  const std::string source = "KERNEL void set(GLOBAL int* out) { *out = 7; }  // include";
  const std::int64_t objects = live_driver_objects();
  int call = 0;
  for (bool more = true; more; ++call) {
    const auto backend = fresh_backend();
    const Program program{source};
    const auto runs = [&] {
      std::array result{0};
      Queue queue{Device{*backend}, {.blocking = true}};
      launch(queue, program, "set", {}, view(result));
      return result[0] == 7;
    };
    more = survives(failures[call % 3], call, runs);
    ASSERT_TRUE(runs()) << "after call " << call;
  }
  EXPECT_GT(call, 15);
  EXPECT_EQ(live_driver_objects(), objects);
}

class UnderAuto : public Faults {
 protected:
  UnderAuto() {
    on_warning([this](std::string_view warning) { warnings_.emplace_back(warning); });
  }
  ~UnderAuto() override { on_warning({}); }

  std::vector<std::string> warnings_;
  std::vector<float> numbers_ = std::vector<float>(200'000);
  const View x_{numbers_.data(), DType::f32, {100'000}, {8}};
};

TEST_P(UnderAuto, TheJobIsFinishedElsewhereWithAWarning) {
  for (const bool in_place : {false, true}) {
    int finished_elsewhere = 0;
    for (int call = -1, more = true; more; ++call) {
      favour(device(), 1e15);
      warnings_.clear();
      std::ranges::fill(numbers_, 1);
      std::vector<float> sums(100'000);
      const View out = in_place ? x_ : view(sums);
      Queue queue{"auto"};
      std::optional<Device> worker;
      const auto is_right = [&] {
        const Event event = add(queue, x_, x_, out);
        event.wait();
        worker = event.device();
        return std::ranges::count(in_place ? numbers_ : sums, 2) == 100'000;
      };
      more = call < 0 ? is_right() : survives(Failure::lost_device, call, is_right);
      if (call < 0 || worker == device()) continue;
      finished_elsewhere += worker.has_value();
      EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("set aside")));
      EXPECT_EQ(add(queue, x_, x_, out).device().id(), "cpu");
    }
    EXPECT_GT(finished_elsewhere, 5);
  }
}

TEST_P(UnderAuto, RoamingArraysLeaveADeviceThatHasFailed) {
  favour(device(), 1e15);
  Queue queue{"auto"};
  Array<float> array{x_.shape()}, sums{x_.shape()};
  fill(queue, array, 1.0F);
  add(queue, array, array, sums).wait();
  ASSERT_EQ(array.device(), device());
  {
    const Injection injection{Failure::refusal, 0};
    EXPECT_THROW(add(queue, array, array, sums).wait(), DeviceError);
  }
  EXPECT_EQ(add(queue, array, array, sums).device().id(), "cpu");
  EXPECT_EQ(sum(queue, sums), 200'000);
  EXPECT_EQ(warnings_.size(), 1U);
}

INSTANTIATE_TEST_SUITE_P(, Faults, testing::ValuesIn(gpu_ids()), device_label);
INSTANTIATE_TEST_SUITE_P(, UnderAuto, testing::ValuesIn(gpu_ids()), device_label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Faults);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(UnderAuto);

}  // namespace
}  // namespace heddle::test
