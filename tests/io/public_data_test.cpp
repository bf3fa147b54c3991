// Files that other programs wrote, from the folder that HEDDLE_TEST_DATA names.
#include <zlib.h>

#include <cstdlib>
#include <set>

#include "io/support.hpp"

namespace heddle::io_test {
namespace {

class PublicData : public Files {
 protected:
  void SetUp() override {
    const char* name = std::getenv("HEDDLE_TEST_DATA");
    if (!name || !*name) GTEST_SKIP() << "HEDDLE_TEST_DATA is not set";
    root = name;
  }

  /// The images and .npy files of one folder, in the order of their names.
  std::set<fs::path> files_of(const std::string& name) const {
    std::set<fs::path> paths{fs::directory_iterator{root / name}, fs::directory_iterator{}};
    std::erase_if(paths, [](const fs::path& path) {
      return path.extension() == ".mtx" || path.extension() == ".csv";
    });
    return paths;
  }

  fs::path root;
};

// Each sum is the CRC-32 of every page's layout and samples, alpha last, as Pillow, tifffile,
// imagecodecs and NumPy read them, after the conversions that docs/files.md states.
TEST_F(PublicData, GivesTheValuesThatOtherReadersDo) {
  for (const auto& [name, count, expected] :
       std::vector<std::tuple<std::string, std::size_t, uLong>>{
           {"photos", 8, 0xb885a4c0},
           {"jpeg", 16, 0x09272851},
           {"pngsuite", 161, 0x2e59d873},
           {"tiff", 31, 0xe5a2c053},
           {"other", 30, 0x72a75673},
           {"matrices", 6, 0xce471faf},
       }) {
    uLong sum = 0;
    for (const fs::path& path : files_of(name)) {
      for (const Page& page : read_file(path)) {
        const View joined = page.alpha ? round_trip("a.npy", page).samples : page.samples;
        const std::string bytes = layout(joined) + raw(joined);
        sum = crc32(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
      }
    }
    EXPECT_EQ(files_of(name).size(), count) << name;
    EXPECT_EQ(sum, expected) << name;
  }
}

TEST_F(PublicData, IsAnErrorWhenCutShort) {
  for (const char* name : {"jpeg", "other", "pngsuite", "tiff"}) {
    for (const fs::path& path : files_of(name)) {
      const std::string whole = get(path.string());
      for (const std::size_t percent : {1, 10, 33, 50, 90}) {
        EXPECT_NE(read_error("cut", whole.substr(0, whole.size() * percent / 100)), "no error")
            << path << " at " << percent << "%";
      }
    }
  }
}

TEST_F(PublicData, KeepsAProfile) {
  EXPECT_FALSE(read_file(root / "photos/rocket.jpg").at(0).profile.empty());
}

TEST_F(PublicData, AMissingValueInATableIsNamed) {
  EXPECT_THAT(error_of([&] { read_file(root / "matrices/GLB.Ts+dSST.csv"); }),
              HasSubstr("line 3, column 15: '***'"));
}

}  // namespace
}  // namespace heddle::io_test
