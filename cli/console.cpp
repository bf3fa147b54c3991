#include "console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace heddle::cli {

void complain(std::string_view message) noexcept {
  const std::size_t first_end = message.find('\n');
  if (first_end != std::string_view::npos) {
    message = message.substr(0, message.find('\n', first_end + 1));
  }
  if (message.ends_with('\n')) message.remove_suffix(1);
  std::fprintf(stderr, "heddle: %.*s\n", static_cast<int>(message.size()), message.data());
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.{}g} {}", amount, amount < 999 ? 3 : 4, units[unit]);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Progress::Progress(std::size_t steps)
    : steps_(steps), visible_(steps > 1 && isatty(STDERR_FILENO) != 0) {
  draw();
}

Progress::~Progress() { erase(); }

void Progress::advance(std::string_view problem) {
  const std::scoped_lock lock{mutex_};
  ++done_;
  if (!problem.empty()) {
    erase();
    complain(problem);
  }
  draw();
}

void Progress::print(std::string_view lines) {
  const std::scoped_lock lock{mutex_};
  erase();
  fmt::print("{}", lines);
  std::fflush(stdout);
  draw();
}

void Progress::draw() const {
  if (!visible_) return;
  constexpr std::size_t width = 30;
  const std::string filled(width * done_ / steps_, '#');
  std::fputs(fmt::format("\r[{:.<{}}] {}/{}", filled, width, done_, steps_).c_str(), stderr);
}

void Progress::erase() const {
  if (visible_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace heddle::cli
