// Names, links, permissions and failed writes.
#include <sys/resource.h>

#include <csignal>

#include "io/support.hpp"

namespace heddle::io_test {
namespace {

std::vector<Page> seven() { return {page_of(array_of<std::uint8_t>({1, 1}, {7}))}; }

std::ptrdiff_t files_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator{folder}, fs::directory_iterator{});
}

TEST_F(Files, ErrorsNameTheFileAndTheCause) {
  EXPECT_THAT(error_of([&] { read_file(folder / "a.png"); }),
              HasSubstr("a.png: cannot read it: No such file"));
  EXPECT_THAT(error_of([&] { read_file(folder); }), HasSubstr("directory"));
  EXPECT_THAT(read_error("a.png", "<svg/>"), HasSubstr("not a PNG file"));
  EXPECT_THAT(read_error("a.gif", "GIF89a"), HasSubstr("unknown format"));
  EXPECT_THAT(write_error("a.gif", seven()), HasSubstr(".png .jpg"));
  EXPECT_THAT(write_error("none/a.csv", seven()),
              HasSubstr("a.csv: cannot write it: No such file"));
}

TEST_F(Files, ExtensionsAreKnownInAnyCase) {
  EXPECT_TRUE(is_known_format("a.b/photo.JPeG"));
  EXPECT_FALSE(is_known_format("a.png/notes"));
}

TEST_F(Files, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  put("a.pbm", "earlier");
  EXPECT_THAT(write_error("a.pbm", seven()), HasSubstr("write .pgm"));
  EXPECT_EQ(get("a.pbm"), "earlier");
  EXPECT_EQ(files_in(folder), 1);
}

TEST_F(Files, RunningOutOfRoomIsAnErrorInEveryFormat) {
  for (const std::int64_t side : {24, 400}) {  // Within a write buffer, and beyond it.
    const std::vector pages{page_of(noise(DType::u8, {side, side}))};
    for (const char* name : {"a.npy", "a.csv", "a.pgm", "a.png", "a.jpg", "a.tif", "a.webp"}) {
      put(name, "earlier");
      rlimit before{};
      getrlimit(RLIMIT_FSIZE, &before);
      const rlimit small{300, before.rlim_max};
      const auto handler = std::signal(SIGXFSZ, SIG_IGN);
      setrlimit(RLIMIT_FSIZE, &small);
      const std::string error = write_error(name, pages);
      setrlimit(RLIMIT_FSIZE, &before);
      std::signal(SIGXFSZ, handler);
      EXPECT_THAT(error, testing::AnyOf(HasSubstr("cannot write"), HasSubstr("plug-in"))) << name;
      EXPECT_EQ(get(name), "earlier");
      fs::remove(folder / name);
      EXPECT_EQ(files_in(folder), 0);
    }
  }
}

TEST_F(Files, WritingKeepsPermissionsAndLinks) {
  constexpr auto private_mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(put("a.csv", "earlier"), private_mode);
  fs::create_symlink("a.csv", folder / "link.csv");
  fs::create_symlink("new.csv", folder / "dangling.csv");
  write_file(folder / "link.csv", seven());
  write_file(folder / "dangling.csv", seven());
  EXPECT_EQ(get("a.csv") + get("new.csv"), "7\n7\n");
  EXPECT_TRUE(fs::is_symlink(folder / "link.csv"));
  EXPECT_EQ(fs::status(folder / "a.csv").permissions(), private_mode);
  EXPECT_EQ(fs::status(folder / "new.csv").permissions(),
            fs::status(put("usual", "")).permissions());
  fs::create_symlink("loop.csv", folder / "loop.csv");
  EXPECT_THAT(write_error("loop.csv", seven()), HasSubstr("symbolic links"));
}

TEST_F(Files, AReadOnlyFileIsNotReplaced) {
  fs::permissions(put("a.csv", "earlier"), fs::perms::owner_read);
  if (std::ofstream{folder / "a.csv", std::ios::app})
    GTEST_SKIP() << "this user may write any file";
  EXPECT_THAT(write_error("a.csv", seven()), HasSubstr("Permission denied"));
  EXPECT_EQ(get("a.csv"), "earlier");
}

}  // namespace
}  // namespace heddle::io_test
