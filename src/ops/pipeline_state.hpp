// What the copies of a Pipeline share: its stages, and their plan for each channel count.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "ops/filter_plan.hpp"
#include "ops/stage.hpp"

namespace heddle::detail {

class PipelineState {
 public:
  using Stages = std::vector<std::shared_ptr<const stage::Stage>>;

  explicit PipelineState(Stages stages) : stages_(std::move(stages)) {}

  [[nodiscard]] const Stages& stages() const noexcept { return stages_; }
  /// Made on first use. Throws InputError if a stage does not fit the channels.
  [[nodiscard]] const FilterPlan& plan(int channels) const;

 private:
  Stages stages_;
  mutable std::mutex mutex_;
  mutable std::array<std::unique_ptr<const FilterPlan>, max_channels> plans_;
};

}  // namespace heddle::detail
