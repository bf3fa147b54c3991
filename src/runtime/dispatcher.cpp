#include "runtime/dispatcher.hpp"

#include <algorithm>

#include "core/clock.hpp"
#include "core/parallel.hpp"
#include "runtime/registry.hpp"
#include "runtime/split.hpp"

namespace heddle {
namespace {

using placement::Mode;

/// No driver starts within a program's first few milliseconds of work, so a short program need not
/// even read the profile.
bool is_too_early(const Op& op) {
  constexpr double least_work = 5e8;
  static std::atomic<double> work_so_far = 0;
  return work_so_far < least_work && std::ranges::none_of(gpu_apis, loaded_platforms) &&
         (work_so_far += work_of(op)) < least_work;
}

}  // namespace

Dispatcher::Dispatcher(Policy policy)
    : policy_(std::move(policy)), cpu_(cpu_backend().make_executor()) {
  for (detail::Backend* backend : policy_.listed) executor_for(*backend);
}

Executor& Dispatcher::executor_for(detail::Backend& backend) {
  if (&backend == &cpu_backend()) return *cpu_;
  auto& executor = members_[&backend].executor;
  if (!executor) executor = backend.make_executor();
  return *executor;
}

// What the CPU does sooner than a thread wakes, it also does sooner than any other device answers.
bool Dispatcher::is_quick(const Op& op) {
  return (policy_.mode != Mode::listed || only_moves_data(op)) && cpu_->is_quick(op);
}

void Dispatcher::note_worker(detail::Backend& backend) {
  if (!std::ranges::contains(workers_, Device{backend})) workers_.emplace_back(backend);
}

std::vector<Device> Dispatcher::take_workers() {
  if (workers_.size() == 1 && &workers_[0].backend() == &cpu_backend()) workers_.clear();
  return workers_.empty() ? std::vector<Device>{} : std::exchange(workers_, {});
}

void Dispatcher::attempt(std::size_t part, const Op& op, Trace* trace) noexcept try {
  Executor& executor = executor_for(*plan_.parts[part].backend);
  plan_.parts[part].seconds = seconds_for([&] { executor.run(op, trace); });
} catch (...) {
  failures_[part] = std::current_exception();
}

std::vector<std::pair<int, int>> Dispatcher::divide_threads() const {
  const int all = thread_count();
  const bool has_cpu = plan_.parts[0].backend == &cpu_backend();
  const auto others = static_cast<int>(plan_.parts.size()) - has_cpu;
  std::vector<std::pair<int, int>> shares(plan_.parts.size());
  int end = all;
  for (std::size_t i = has_cpu; i < shares.size(); ++i) {
    // A driver needs a core to answer in time, and ordinary memory a few more to be staged.
    const DeviceInfo& info = plan_.parts[i].backend->info();
    const bool stages = !info.shares_host_memory && !plan_.parts[i].is_page_locked;
    const int count = stages ? std::max(all / (has_cpu ? 4 : 1) / others, 1) : 1;
    if (info.hardware != "host") end = std::max(end - count, 0);
    shares[i] = {end, count};
  }
  if (has_cpu) shares[0] = {0, std::max(end, 1)};
  return shares;
}

void Dispatcher::run_parts(std::span<const Op> ops, Trace* trace) {
  std::vector<Trace> traces(trace ? ops.size() : 0);
  const auto threads = ops.size() > 1 ? divide_threads() : std::vector<std::pair<int, int>>{};
  const auto work = [&](std::size_t i) {
    std::optional<ThreadShare> share;
    if (ops.size() > 1) share.emplace(threads[i].first, threads[i].second);
    attempt(i, ops[i], trace ? &traces[i] : nullptr);
  };
  // The threads may only look members up.
  for (std::size_t i = 0; ops.size() > 1 && i < ops.size(); ++i) members_[plan_.parts[i].backend];
  const auto join = [&] {
    for (auto& [backend, member] : members_) member.thread.run_all();
  };
  try {
    for (std::size_t i = 1; i < ops.size(); ++i) {
      if (!is_empty(ops[i])) members_[plan_.parts[i].backend].thread.push([&work, i] { work(i); });
    }
  } catch (...) {
    join();
    throw;
  }
  work(0);
  join();
  for (const std::exception_ptr& failure : failures_) {
    if (failure) std::rethrow_exception(failure);
  }
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (ops.size() > 1 && is_empty(ops[i])) continue;
    note_worker(*plan_.parts[i].backend);
    if (!trace) continue;
    traces[i].device = plan_.parts[i].backend->info().id;
    trace->parts.push_back(std::move(traces[i]));
  }
}

bool Dispatcher::set_failed_aside(const Op& op) {
  bool any = false;
  for (std::size_t i = 0; i < failures_.size(); ++i) {
    if (!failures_[i] || plan_.parts[i].backend == &cpu_backend()) continue;
    try {
      std::rethrow_exception(failures_[i]);
    } catch (const std::exception& error) {
      Advisor::instance().set_aside(*plan_.parts[i].backend, error.what());
    }
    any = true;
  }
  if (!any || is_repeatable(op)) return any;
  const auto& executor = members_[plan_.parts[0].backend].executor;
  return plan_.parts.size() == 1 && (!executor || !executor->may_have_written());
}

void Dispatcher::run(const Op& op, Trace* trace) {
  if (only_moves_data(op) || is_quick(op) || (policy_.mode == Mode::fastest && is_too_early(op))) {
    note_worker(cpu_backend());
    return cpu_->run(op, trace);
  }
  Advisor& advisor = Advisor::instance();
  for (;;) {
    advisor.plan(op, policy_, plan_);
    try {
      failures_.assign(plan_.parts.size(), nullptr);
      if (plan_.parts.size() == 1) {
        run_parts({&op, 1}, trace);
        return advisor.learn(plan_, plan_.parts[0].seconds);
      }
      std::vector<double> shares;
      for (const Plan::Part& part : plan_.parts) shares.push_back(part.share);
      const auto start = Clock::now();
      run_split(op, shares, [&](std::span<const Op> ops) { run_parts(ops, trace); }, *cpu_);
      return advisor.learn(plan_, seconds_since(start));
    } catch (...) {
      advisor.give_up(plan_);
      if (policy_.mode == Mode::listed || !set_failed_aside(op)) throw;
    }
  }
}

}  // namespace heddle
