// Compiled passes with the weights of one plan, ready to run.
#pragma once

#include <vector>

#include "gpu/pass.hpp"
#include "gpu/region.hpp"

namespace heddle::gpu {

class FilterProgram {
 public:
  /// Uploads weights through `stream`, and waits for that.
  FilterProgram(const FilterPlan& plan, std::shared_ptr<const FilterKernels> compiled,
                BufferPool& pool, driver::Stream& stream);

  /// Makes `rows` of `output`. `input` holds rows_read(plan, rows) at least.
  void run(const Shape& shape, const Region& input, const Region& output, Rows rows,
           Workspace& workspace, Trace* trace) const;

  [[nodiscard]] const std::vector<Pass>& passes() const noexcept { return compiled_->passes; }

 private:
  struct Weights {
    BufferPool::Lease window;
    std::vector<float> arguments;
  };

  void run_band(const Shape& shape, Region input, const Region& output, Rows rows,
                Workspace& workspace, Trace* trace) const;
  /// `origin` is the offset that row 0 of the output would have.
  void launch(std::size_t index, const Shape& shape, const Region& input, const Region& output,
              std::int64_t origin, Rows rows, driver::Stream& stream) const;

  std::shared_ptr<const FilterKernels> compiled_;
  std::vector<Weights> weights_;
};

Situation situation_of(const FilterOp& op, const Region& input, const Region& output);

/// The input rows that a plan reads in order to make `rows`.
Rows rows_read(const FilterPlan& plan, Rows rows, std::int64_t height);

}  // namespace heddle::gpu
