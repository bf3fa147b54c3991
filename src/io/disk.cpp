#include "io/disk.hpp"

#include <cerrno>
#include <mutex>
#include <random>
#include <set>
#include <system_error>

#include "core/fail.hpp"
#include "core/fork.hpp"
#include "io/bytes.hpp"

namespace heddle::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view verb,
                          std::error_code cause = {errno, std::generic_category()}) {
  fail_input("cannot {} it: {}", verb, cause.message());
}

FileHandle open_to(std::string_view verb, const fs::path& path, const char* mode) {
  FileHandle file{std::fopen(path.string().c_str(), mode)};
  if (!file) fail_to(verb);
  return file;
}

struct Drafts {
  Origin origin;
  std::mutex mutex;
  std::set<fs::path> paths;
};

Drafts& drafts() { return per_process<Drafts>(); }

}  // namespace

fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == max_links) {
      fail_to("write", make_error_code(std::errc::too_many_symbolic_link_levels));
    }
    path = path.parent_path() / fs::read_symlink(path, error);
    if (error) fail_to("write", error);
  }
  return path;
}

void discard_drafts() {
  drafts().mutex.lock();
  for (std::error_code ignored; const fs::path& path : drafts().paths) fs::remove(path, ignored);
}

View read_bytes(const fs::path& path) {
  std::error_code error;
  if (fs::is_other(path, error)) fail_input("it is a pipe or a device, not a file");
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) fail_to("read", error);
  const FileHandle file = open_to("read", path, "rb");
  View bytes = allocate(DType::u8, {static_cast<std::int64_t>(size)});
  if (std::fread(bytes.data(), 1, size, file.get()) != size) {
    if (std::ferror(file.get())) fail_to("read");
    fail_truncated();
  }
  return bytes;
}

Output::Output(const fs::path& path) : target_(follow_links(path)) {
  std::error_code ignored;
  const fs::file_status earlier = fs::status(target_, ignored);
  if (fs::is_other(earlier)) fail_input("it is a pipe or a device, not a file");
  // Renaming alone would replace a file that its owner has made read-only.
  if (fs::exists(earlier)) open_to("write", target_, "ab");
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".heddle-{:08x}{:08x}.tmp", random(), random());
  const std::scoped_lock lock{drafts().mutex};
  file_ = open_to("write", draft_, "wbx");
  drafts().paths.insert(draft_);
  // Before any byte is written, since the file may be private. Some file systems have no modes.
  if (fs::exists(earlier)) fs::permissions(draft_, earlier.permissions() & fs::perms::all, ignored);
}

Output::~Output() {
  file_.reset();
  const std::scoped_lock lock{drafts().mutex};
  if (std::error_code ignored; drafts().paths.erase(draft_) > 0) fs::remove(draft_, ignored);
}

void Output::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_to("write");
}

void Output::close() {
  if (file_ && std::fclose(file_.release()) != 0) fail_to("write");
}

void Output::commit() {
  close();
  std::error_code error;
  const std::scoped_lock lock{drafts().mutex};
  fs::rename(draft_, target_, error);
  if (error) fail_to("write", error);
  drafts().paths.erase(draft_);
}

}  // namespace heddle::io
