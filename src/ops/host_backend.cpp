#include "ops/host_backend.hpp"

#include "core/overloaded.hpp"

namespace heddle {
namespace {

class HostExecutor final : public Executor {
 public:
  HostExecutor(HostBackend::Filter filter, double quick_work)
      : filter_(filter), quick_work_(quick_work) {}

  bool is_quick(const Op& op) override { return work_of(op) <= quick_work_; }

  void run(const Op& op, Trace* trace) override {
    time_on_host(trace, Phase::kernel, [&] {
      std::visit(Overloaded{[&](const FilterOp& filter) {
                              filter_(filter.pipeline, protected_input(filter.input, filter.output),
                                      filter.output);
                            },
                            [](const auto& other) { run_on_host(other); }},
                 op);
    });
  }

 private:
  HostBackend::Filter filter_;
  double quick_work_;
};

}  // namespace

std::unique_ptr<Executor> HostBackend::make_executor() {
  return std::make_unique<HostExecutor>(filter_, quick_work_);
}

}  // namespace heddle
