// What the program says to a person: messages, a progress bar, and quantities in handy units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace heddle::cli {

/// Writes the message's first two lines to standard error.
void complain(std::string_view message) noexcept;

/// "48 KiB", "79.2 GiB".
std::string format_bytes(std::int64_t bytes);
/// "1 file", "2 files".
std::string count_of(std::size_t count, std::string_view noun);

/// A bar on standard error, if that is a terminal and there are several steps. For any thread.
class Progress {
 public:
  explicit Progress(std::size_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Counts one step. A problem, unless it is empty, stays on a line of its own.
  void advance(std::string_view problem);
  /// Writes lines to standard output, above the bar.
  void print(std::string_view lines);

 private:
  void draw() const;
  void erase() const;

  std::mutex mutex_;
  std::size_t steps_;
  std::size_t done_ = 0;
  bool visible_;
};

}  // namespace heddle::cli
