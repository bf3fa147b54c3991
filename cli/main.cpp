#include <cstdio>
#include <exception>

#include "commands.hpp"
#include "console.hpp"

int main(int argc, char** argv) {
  using namespace heddle::cli;
  try {
    const Status status = run_command_line(argc, argv);
    if (std::fflush(stdout) != 0) refuse("standard output cannot be written");
    return static_cast<int>(status);
  } catch (const std::exception& error) {
    complain(error.what());
    return static_cast<int>(status_of(error));
  }
}
