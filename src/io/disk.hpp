// Whole files in and out. Errors give the cause alone; the caller adds the file's name.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "core/fail.hpp"
#include "heddle/view.hpp"

namespace heddle::io {

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// A file's bytes, as a u8 vector.
View read_bytes(const std::filesystem::path& path);

/// Where writing to it would lead. Unlike canonical, this follows a link to a file that is absent.
std::filesystem::path follow_links(std::filesystem::path path);

/// Does `work`, and begins its errors with the file's name.
template <class Work>
auto naming_the_file(const std::filesystem::path& path, const Work& work) try {
  return work();
} catch (const Error& error) {
  fail_input("{}: {}", path.string(), error.what());
} catch (const std::bad_alloc&) {
  fail_input("{}: out of memory", path.string());
}

/// For a program that is about to die. Removes every unfinished Output, and holds up for ever any
/// thread that starts or finishes another.
void discard_drafts();

/// A file that takes its name only on commit(), and leaves no trace without it.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  /// Where the bytes are until commit(), for a library that opens the file by itself.
  [[nodiscard]] const std::filesystem::path& draft() const noexcept { return draft_; }
  /// Any failure to write shows here at the latest.
  void close();
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  FileHandle file_;
};

}  // namespace heddle::io
