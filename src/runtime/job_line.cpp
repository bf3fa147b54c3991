#include "runtime/job_line.hpp"

#include <chrono>
#include <system_error>
#include <utility>

#include "core/fail.hpp"

namespace heddle {
namespace {
thread_local bool waiting = false;
}

JobLine::Ticket JobLine::push(std::function<void()> job) {
  std::unique_lock lock{mutex_};
  if (!thread_.joinable()) start();
  jobs_.push_back(std::move(job));
  const Ticket ticket = ++pushed_;
  const bool wake = !napping_ && !running_;
  lock.unlock();
  if (wake) job_pushed_.notify_one();
  return ticket;
}

void JobLine::run_through(Ticket ticket) {
  if (has_run(ticket)) return;
  const bool was_waiting = std::exchange(waiting, true);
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
  waiting = was_waiting;
}

void JobLine::await_all() {
  std::unique_lock lock{mutex_};
  job_finished_.wait(lock, [this, ticket = pushed_.load()] { return has_run(ticket); });
}

bool JobLine::this_thread_is_waiting() noexcept { return waiting; }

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

void JobLine::start() try {
  thread_ = std::thread{[this] { serve(); }};
} catch (const std::system_error& error) {
  fail_device("queue: cannot start its thread: {}", error.code().message());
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
