// Jobs that run one after another, on a background thread or on a thread that waits for them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace heddle {

/// Waking a thread and being woken by it takes as long as filtering a small photograph. So a thread
/// that waits for a job which has not started runs that job itself.
class JobLine {
 public:
  /// Counts jobs from 1.
  using Ticket = std::uint64_t;

  JobLine() = default;
  JobLine(const JobLine&) = delete;
  JobLine& operator=(const JobLine&) = delete;
  ~JobLine() { close(); }

  /// The job must not throw.
  Ticket push(std::function<void()> job);
  /// Returns when this job and all before it have run.
  void run_through(Ticket ticket);
  void run_all() { run_through(pushed_); }
  /// Likewise, but leaves the jobs to other threads.
  void await_all();
  /// Whether this thread is inside run_through, of any line.
  [[nodiscard]] static bool this_thread_is_waiting() noexcept;
  /// Runs what is left and ends the background thread.
  void close();

  [[nodiscard]] bool has_run(Ticket ticket) const noexcept { return finished_ >= ticket; }
  [[nodiscard]] bool idle() const noexcept { return has_run(pushed_); }

 private:
  void start();
  void serve();
  void run_next(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable job_pushed_;
  std::condition_variable job_finished_;
  std::deque<std::function<void()>> jobs_;
  std::atomic<Ticket> pushed_{0};
  std::atomic<Ticket> finished_{0};
  bool running_ = false;
  bool closing_ = false;
  /// A waiting thread has run a job since the background thread last looked.
  bool helped_ = false;
  /// The background thread will look for jobs soon without being woken.
  bool napping_ = false;
  std::thread thread_;
};

}  // namespace heddle
