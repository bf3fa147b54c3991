// The devices that tests run on. HEDDLE_TEST_DEVICES narrows them to a comma list of ids, and
// HEDDLE_TEST_REQUIRE names what must fail instead of being skipped when it is absent.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "heddle/heddle.hpp"

namespace heddle::test {

/// Whether HEDDLE_TEST_REQUIRE lists this driver, engine or tool.
bool is_required(std::string_view what);

/// A whole number from the environment.
int setting(const char* name, int fallback);

/// `count` scaled by HEDDLE_TEST_PERCENT, and 1 at least.
int scaled(int count);

/// The CPU and the first device of each driver, present or not, unless HEDDLE_TEST_DEVICES is set.
std::vector<std::string> device_ids();
std::vector<std::string> gpu_ids();

/// Runs once for each device id, and skips where the device is absent.
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  [[nodiscard]] static Device device() { return Device{GetParam()}; }
  /// An OpenCL device that is no GPU takes seconds to compile each kernel, and runs it slowly.
  [[nodiscard]] static bool is_emulated() {
    return device().id() != "cpu" && device().info().kind != "gpu";
  }
};

std::string device_label(const testing::TestParamInfo<std::string>& info);

}  // namespace heddle::test
