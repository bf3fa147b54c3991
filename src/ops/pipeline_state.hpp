// What the copies of a Pipeline share: its stages, and their plan for each channel count.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "ops/filter_plan.hpp"
#include "ops/stage.hpp"

namespace heddle::detail {

class PipelineState {
 public:
  using Stages = std::vector<std::shared_ptr<const stage::Stage>>;

  explicit PipelineState(Stages stages) : stages_(std::move(stages)) {}
  ~PipelineState() {
    for (const auto& plan : plans_) delete plan.load();
  }

  [[nodiscard]] const Stages& stages() const noexcept { return stages_; }
  /// Made on first use. Throws InputError if a stage does not fit the channels.
  [[nodiscard]] const FilterPlan& plan(int channels) const;

 private:
  Stages stages_;
  /// Owned. They have no lock, which a forked child could find held for ever.
  mutable std::array<std::atomic<const FilterPlan*>, max_channels> plans_{};
};

}  // namespace heddle::detail
