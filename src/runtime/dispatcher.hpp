// The executor behind "auto", "all" and lists of devices, for ops on host data. It chooses when an
// op's turn has come, so that starting a driver never holds up the caller, and waits for each op.
#pragma once

#include <map>

#include "runtime/advisor.hpp"
#include "runtime/job_line.hpp"

namespace heddle {

class Dispatcher final : public Executor {
 public:
  /// Starts the devices of a list, so that one which cannot fails here.
  explicit Dispatcher(Policy policy);

  [[nodiscard]] bool is_quick(const Op& op) override;
  void run(const Op& op, Trace* trace) override;
  [[nodiscard]] bool chooses() const override { return true; }
  [[nodiscard]] std::vector<Device> take_workers() override;

 private:
  struct Member {
    std::unique_ptr<Executor> executor;
    /// For its parts of shared calls.
    JobLine thread;
  };

  Executor& executor_for(detail::Backend& backend);
  /// Keeps its time, or what it throws.
  void attempt(std::size_t part, const Op& op, Trace* trace) noexcept;
  /// The first thread and the number of threads for each part.
  [[nodiscard]] std::vector<std::pair<int, int>> divide_threads() const;
  void run_parts(std::span<const Op> ops, Trace* trace);
  /// Whether the op can be tried on the others.
  bool set_failed_aside(const Op& op);
  void note_worker(detail::Backend& backend);

  Policy policy_;
  std::unique_ptr<Executor> cpu_;
  std::map<detail::Backend*, Member> members_;
  Plan plan_;
  std::vector<std::exception_ptr> failures_;
  std::vector<Device> workers_;
};

}  // namespace heddle
