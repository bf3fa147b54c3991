#include <cstdio>
#include <exception>

#include "commands.hpp"
#include "console.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  using namespace heddle::cli;
  try {
    clean_up_on_signals();
    const Status status = run_command_line(argc, argv);
    if (std::fflush(stdout) != 0) heddle::fail_input("standard output cannot be written");
    return static_cast<int>(status);
  } catch (const std::exception& error) {
    complain(error.what());
    return static_cast<int>(status_of(error));
  }
}
