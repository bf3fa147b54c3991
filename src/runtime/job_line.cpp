#include "runtime/job_line.hpp"

#include <chrono>
#include <utility>

namespace heddle {

JobLine::Ticket JobLine::push(std::function<void()> job) {
  std::unique_lock lock{mutex_};
  if (!thread_.joinable()) thread_ = std::thread{[this] { serve(); }};
  jobs_.push_back(std::move(job));
  const Ticket ticket = ++pushed_;
  const bool wake = !napping_ && !running_;
  lock.unlock();
  if (wake) job_pushed_.notify_one();
  return ticket;
}

void JobLine::run_through(Ticket ticket) {
  if (has_run(ticket)) return;
  std::unique_lock lock{mutex_};
  while (!has_run(ticket)) {
    if (running_) {
      job_finished_.wait(lock);
    } else {
      helped_ = true;
      run_next(lock);
    }
  }
  if (!jobs_.empty() && !running_) job_pushed_.notify_one();
}

void JobLine::close() {
  run_all();
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock{mutex_};
    closing_ = true;
  }
  job_pushed_.notify_one();
  thread_.join();
}

void JobLine::serve() {
  // A caller who waits after each push needs no wake-up call, which costs it microseconds. The nap
  // is how long one job may start late when that caller stops waiting.
  constexpr std::chrono::milliseconds nap{1};
  std::unique_lock lock{mutex_};
  while (!closing_) {
    if (!jobs_.empty() && !running_) {
      run_next(lock);
    } else if (std::exchange(helped_, false)) {
      napping_ = true;
      job_pushed_.wait_for(lock, nap);
      napping_ = false;
    } else {
      job_pushed_.wait(lock);
    }
  }
}

void JobLine::run_next(std::unique_lock<std::mutex>& lock) {
  running_ = true;
  {
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
  lock.lock();
  running_ = false;
  ++finished_;
  job_finished_.notify_all();
}

}  // namespace heddle
