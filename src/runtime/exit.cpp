#include "runtime/exit.hpp"

#include <mutex>
#include <vector>

namespace heddle {
namespace {

struct Tracks {
  Origin origin;
  std::mutex mutex;
  std::vector<std::weak_ptr<Track>> all;
};

Tracks& tracks() { return per_process<Tracks>(); }

struct Finisher {
  ~Finisher() {
    // A signal handler may call exit() in the middle of a job, which then never ends.
    if (JobLine::this_thread_is_waiting()) return;
    std::unique_lock lock{tracks().mutex};
    const auto all = tracks().all;
    lock.unlock();
    for (const auto& watched : all) {
      const auto track = watched.lock();
      if (!track) continue;
      // This thread cannot help, because its scratch memory is gone already.
      track->jobs.await_all();
      try {
        if (track->stream) track->stream->finish();
      } catch (const DeviceError&) {
        // Nobody is left to tell.
      }
    }
  }
};

// The main thread's thread-local objects are destroyed before all static ones.
[[maybe_unused]] const bool armed_at_load = [] {
  thread_local const Finisher finisher;
  return true;
}();

}  // namespace

void finish_before_exit(const std::shared_ptr<Track>& track) {
  Tracks& known = tracks();
  const std::scoped_lock lock{known.mutex};
  std::erase_if(known.all, [](const auto& watched) { return watched.expired(); });
  known.all.push_back(track);
}

}  // namespace heddle
