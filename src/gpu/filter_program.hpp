// The compiled passes of one plan, for one kind of input and output.
#pragma once

#include <vector>

#include "gpu/pass.hpp"
#include "gpu/region.hpp"

namespace heddle::gpu {

class FilterProgram {
 public:
  /// All that a program depends on, given its device.
  struct Key {
    Key(const FilterOp& op, const Region& in, const Region& out);

    std::uint64_t plan;
    Format input;
    Format output;
    SizeClass size;

    auto operator<=>(const Key&) const = default;
  };

  /// Uploads weights through `stream`, and waits for that.
  FilterProgram(const FilterPlan& plan, const Key& key, Resources& device, driver::Stream& stream,
                Trace* trace, const Overrides& overrides = {});

  /// Makes `rows` of `output`. `input` holds rows_read(plan, rows) at least.
  void run(const Shape& shape, const Region& input, const Region& output, Rows rows,
           Workspace& workspace, Trace* trace) const;

  [[nodiscard]] const std::vector<Pass>& passes() const noexcept { return passes_; }

 private:
  struct Compiled {
    const driver::Kernel* kernel;
    BufferPool::Lease window;
  };

  void run_band(const Shape& shape, Region input, const Region& output, Rows rows,
                Workspace& workspace, Trace* trace) const;
  /// `origin` is the offset that row 0 of the output would have.
  void launch(std::size_t index, const Shape& shape, const Region& input, const Region& output,
              std::int64_t origin, Rows rows, driver::Stream& stream) const;

  std::vector<Pass> passes_;
  std::vector<Compiled> compiled_;
};

/// The input rows that a plan reads in order to make `rows`.
Rows rows_read(const FilterPlan& plan, Rows rows, std::int64_t height);

}  // namespace heddle::gpu
