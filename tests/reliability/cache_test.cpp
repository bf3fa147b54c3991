// The files that hold kernels and the profile.
#include "core/cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "core/os.hpp"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  Cache() { setenv("HEDDLE_CACHE_DIR", root_.c_str(), 1); }
  ~Cache() override {
    setenv("HEDDLE_CACHE_DIR", usual_.c_str(), 1);
    unsetenv("HEDDLE_CACHE_SIZE");
    fs::remove_all(root_);
  }

  [[nodiscard]] auto file_count() const {
    return std::distance(fs::directory_iterator{folder_}, {});
  }

  /// Runs `count` processes at once, and gives how many of them found all to be well.
  static int in_processes(int count, const std::function<bool(int)>& is_well) {
    for (int i = 0; i < count; ++i) {
      if (fork() == 0) _exit(is_well(i) ? 0 : 1);
    }
    int well = 0;
    for (int status = 0; wait(&status) > 0;) well += status == 0;
    return well;
  }

  const std::string usual_ = os::environment("HEDDLE_CACHE_DIR").value_or("");
  const fs::path root_ = testing::TempDir() + "heddle-cache-" + std::to_string(getpid());
  const fs::path folder_ = root_ / "kernels";
  const std::string content_ = std::string(100'000, 'x');
};

TEST_F(Cache, TakesNoFileThatIsCutShortOrChanged) {
  const fs::path file = *cache::write("kernels", "key", "some content");
  std::fstream{file}.seekp(-1, std::ios::end).put('!');
  for (auto size = static_cast<std::int64_t>(fs::file_size(file)); size >= 0; --size) {
    fs::resize_file(file, size);
    EXPECT_FALSE(cache::read("kernels", "key")) << size;
  }
  cache::write("kernels", "key", "again");
  EXPECT_EQ(cache::read("kernels", "key"), "again");
}

TEST_F(Cache, KeepsWhatItHadOnAFullOrReadOnlyDisk) {
  cache::write("kernels", "key", "old");
  const auto is_unchanged = [&] {
    return !cache::write("kernels", "key", content_) && cache::read("kernels", "key") == "old";
  };
  EXPECT_EQ(1, in_processes(1, [&](int) {
              std::signal(SIGXFSZ, SIG_IGN);
              const rlimit room{1000, 1000};
              return setrlimit(RLIMIT_FSIZE, &room) == 0 && is_unchanged();
            }));
  for (const fs::path& path : {root_, folder_, fs::directory_iterator{folder_}->path()})
    fs::permissions(path, fs::perms{0555});
  EXPECT_EQ(1, in_processes(1, [&](int) {
              return (geteuid() != 0 || setuid(65534) == 0) && is_unchanged();
            }));
  for (const fs::path& path : {root_, folder_}) fs::permissions(path, fs::perms::owner_all);
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Cache, ServesEightProcessesAtOnce) {
  setenv("HEDDLE_CACHE_SIZE", "1", 1);
  EXPECT_EQ(8, in_processes(8, [&](int process) {
              int hits = 0;
              for (int i = 0; i < 100; ++i) {
                const std::string key = std::to_string((i * 7 + process) % 14);
                cache::write("kernels", key, key + content_);
                const auto found = cache::read("kernels", key);
                if (found && found != key + content_) return false;
                hits += found.has_value();
              }
              return hits > 0;
            }));
  EXPECT_LE(file_count(), 10);
}

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNothingElse) {
  setenv("HEDDLE_CACHE_SIZE", "1", 1);
  cache::write("kernels", "favourite", content_);
  std::ofstream{folder_ / "mine.cl"} << content_;
  for (int i = 0; i < 30; ++i) {
    // Some file systems have coarse times.
    fs::last_write_time(*cache::write("kernels", std::to_string(i), content_),
                        fs::file_time_type::clock::now() - std::chrono::minutes{30 - i});
    ASSERT_TRUE(cache::read("kernels", "favourite"));
  }
  EXPECT_EQ(file_count(), 11);
  EXPECT_TRUE(fs::exists(folder_ / "mine.cl"));
  EXPECT_TRUE(cache::read("kernels", "29"));
  EXPECT_FALSE(cache::read("kernels", "0"));
}

TEST_F(Cache, IsPrivateAndTrustsNothingThatOthersMayWrite) {
  const fs::path file = *cache::write("kernels", "key", "content");
  for (const fs::path& path : {root_, folder_, file})
    EXPECT_EQ(fs::status(path).permissions() & fs::perms{077}, fs::perms::none) << path;
  for (const fs::path& path : {file, folder_}) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    EXPECT_FALSE(cache::read("kernels", "key"));
    fs::permissions(path, fs::perms::others_write, fs::perm_options::remove);
    EXPECT_TRUE(cache::read("kernels", "key"));
  }
  if (chown(folder_.c_str(), 65534, 65534) != 0) return;
  EXPECT_FALSE(cache::read("kernels", "key"));
  EXPECT_FALSE(cache::write("kernels", "other", "content"));
}

}  // namespace
}  // namespace heddle::test
