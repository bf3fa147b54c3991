#include "support/devices.hpp"

#include <algorithm>
#include <sstream>

#include "core/os.hpp"

namespace heddle::test {
namespace {

std::vector<std::string> comma_list(const char* name, const char* fallback) {
  std::istringstream text{os::environment(name).value_or(fallback)};
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, ',');) items.push_back(item);
  return items;
}

}  // namespace

bool is_required(std::string_view what) {
  return std::ranges::contains(comma_list("HEDDLE_TEST_REQUIRE", ""), what);
}

int setting(const char* name, int fallback) {
  const auto text = os::environment(name);
  return text ? std::stoi(*text) : fallback;
}

int scaled(int count) { return std::max(1, count * setting("HEDDLE_TEST_PERCENT", 100) / 100); }

std::vector<std::string> device_ids() {
  return comma_list("HEDDLE_TEST_DEVICES", "cpu,opencl,cuda");
}

std::vector<std::string> gpu_ids() {
  auto ids = device_ids();
  std::erase(ids, "cpu");
  return ids;
}

void OnEachDevice::SetUp() {
  try {
    (void)device();
  } catch (const DeviceError& error) {
    if (is_required(GetParam().substr(0, GetParam().find(':')))) FAIL() << error.what();
    GTEST_SKIP() << error.what();
  }
}

std::string device_label(const testing::TestParamInfo<std::string>& info) {
  std::string label = info.param;
  std::ranges::replace(label, ':', '_');
  return label;
}

}  // namespace heddle::test
