#include "isolated.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sstream>

#include "core/clock.hpp"
#include "core/fail.hpp"
#include "signals.hpp"

namespace heddle::cli {
namespace {

// A message is texts that end in a zero byte. The first is the failure, and the last is this.
constexpr std::string_view last_text = "done";

[[noreturn]] void serve(int pipe, const std::function<std::vector<std::string>()>& work) {
  end_at_once_on_signals();
  // Drivers print things.
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::string message;
  try {
    for (const std::string& text : work()) message += '\0' + text;
  } catch (const std::exception& error) {
    message = error.what();
  }
  message += fmt::format("{0}{1}{0}", '\0', last_text);
  _exit(write(pipe, message.data(), message.size()) == std::ssize(message) ? 0 : 1);
}

/// False if the time runs out first.
bool receive(int pipe, double timeout_seconds, std::string& message) {
  const auto start = Clock::now();
  std::array<char, 4096> block{};
  for (pollfd readable{pipe, POLLIN, 0}; seconds_since(start) < timeout_seconds;) {
    if (poll(&readable, 1, 50) <= 0) continue;
    const ssize_t count = read(pipe, block.data(), block.size());
    if (count <= 0) return true;
    message.append(block.data(), count);
  }
  return false;
}

}  // namespace

Isolated run_isolated(double timeout_seconds,
                      const std::function<std::vector<std::string>()>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) fail_device("doctor: cannot start a process: {}", std::strerror(errno));
  if (child == 0) serve(ends[1], work);
  close(ends[1]);
  std::string message;
  const bool has_ended = receive(ends[0], timeout_seconds, message);
  close(ends[0]);
  kill(child, SIGKILL);
  // One that is stuck in the kernel cannot be waited for.
  if (!has_ended)
    return {{}, fmt::format("it gave no answer within {:g} s", timeout_seconds), true};
  int status = 0;
  waitpid(child, &status, 0);
  std::vector<std::string> texts;
  std::istringstream stream{message};
  for (std::string text; std::getline(stream, text, '\0');) texts.push_back(text);
  if (texts.size() >= 2 && texts.back() == last_text)
    return {{texts.begin() + 1, texts.end() - 1}, texts.front()};
  return {{},
          WIFSIGNALED(status)
              ? fmt::format("it crashed ({})", strsignal(WTERMSIG(status)))
              : fmt::format("it ended the program with status {}", WEXITSTATUS(status)),
          true};
}

}  // namespace heddle::cli
