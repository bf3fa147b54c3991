#include "signals.hpp"

#include <csignal>
#include <thread>

#include "io/disk.hpp"

namespace heddle::cli {
namespace {
sigset_t requests;
}

void clean_up_on_signals() {
  sigemptyset(&requests);
  for (const int request : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup, one that is ignored stays so.
    struct sigaction action{};
    if (sigaction(request, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&requests, request);
  }
  // A write past the limit on a file's size then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  pthread_sigmask(SIG_BLOCK, &requests, nullptr);
  std::thread{[] {
    int request = 0;
    sigwait(&requests, &request);
    io::discard_drafts();
    std::signal(request, SIG_DFL);
    end_at_once_on_signals();
    std::raise(request);
  }}.detach();
}

void end_at_once_on_signals() { pthread_sigmask(SIG_UNBLOCK, &requests, nullptr); }

}  // namespace heddle::cli
