// A program's locale changes nothing.
#include <gmock/gmock.h>
#include <unistd.h>

#include <clocale>
#include <filesystem>
#include <fstream>

#include "heddle/files.hpp"
#include "support/devices.hpp"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

/// Turkish has decimal commas, groups its digits, and has another small I.
class InTurkish : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (IsSkipped()) return;
    fs::create_directories(folder_);
    const std::string command =
        "localedef -i tr_TR -f ISO-8859-9 '" + (folder_ / "tr").string() + "'";
    // NOLINTNEXTLINE(bugprone-command-processor)
    if (std::system(command.c_str()) != 0)
      GTEST_SKIP() << "the definitions of locales are not installed";
    setenv("LOCPATH", folder_.c_str(), 1);
    std::locale::global(std::locale{"tr"});
    ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  }
  ~InTurkish() override {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
    fs::remove_all(folder_);
  }

  const fs::path folder_ = testing::TempDir() + "heddle-locale-" + std::to_string(getpid());
};

TEST_P(InTurkish, NumbersAndNamesMeanWhatTheyDid) {
  std::array weights{0.25F, 1234.5F, 0.25F};
  for (const char* name : {"K.TIF", "K.CSV", "K.MTX", "K.NPY", "K.PFM"}) {
    write_file(folder_ / name, {{view(weights, {1, 3}), {}, {}}});
    const Pipeline pipeline = Pipeline::parse("correlate kernel=@" + (folder_ / name).string() +
                                              " | scale factor=0.5 offset=1000.25");
    EXPECT_EQ(to_string(pipeline),
              "correlate kernel=0.25,1234.5,0.25 | scale factor=0.5 offset=1000.25");
    std::vector<float> image(3000, 1);
    Queue queue{device()};
    filter(queue, pipeline, view(image, {2, 1500}), view(image, {2, 1500})).wait();
    EXPECT_THAT(image, testing::Each(1617.75F));
  }
  std::string line;
  std::getline(std::ifstream{folder_ / "K.CSV"}, line);
  EXPECT_EQ(line, "0.25,1234.5,0.25");
}

INSTANTIATE_TEST_SUITE_P(, InTurkish, testing::ValuesIn(device_ids()), device_label);

}  // namespace
}  // namespace heddle::test
