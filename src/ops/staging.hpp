// Copying the operands that a kernel or a library cannot use where they lie.
#pragma once

#include <functional>

#include "core/blas.hpp"
#include "core/layout.hpp"
#include "ops/gemm_op.hpp"

namespace heddle {

/// How one device gets and fills temporary memory.
struct Stager {
  Allocate allocate;
  std::function<void(const ConstView& source, const View& target)> copy;

  /// Copies in the order in which the target lies.
  void transfer(ConstView source, View target) const;
  /// An aligned copy without gaps, which keeps the order of the axes and any repetition.
  [[nodiscard]] ConstView copy_of(const ConstView& view) const;
  /// The view itself if it is aligned, and not `spoilt` by writing the output.
  [[nodiscard]] ConstView usable(const ConstView& view, bool spoilt) const {
    return is_aligned(view) && !spoilt ? view : copy_of(view);
  }
};

/// An output, or a stand-in for it if it is not aligned.
struct AlignedOutput {
  AlignedOutput(const View& wanted, const Stager& used)
      : output(wanted),
        view(is_aligned(wanted) ? wanted : used.allocate(wanted.dtype(), wanted.shape())),
        stager(used) {}

  void deliver() const {
    if (!is_aligned(output)) stager.transfer(view, output);
  }

  View output;
  View view;
  const Stager& stager;
};

const Stager& host_stager();

/// Calls `run` with an op whose views are aligned, and whose output overlaps no input.
void with_aligned(const GemmOp& op, const Stager& stager,
                  const std::function<void(const GemmOp&)>& run);

/// Likewise, with views that BLAS can describe too. `k` must not be 0.
void with_blas_layout(const GemmOp& op, const Stager& stager,
                      const std::function<void(const GemmOp&, const BlasGemm&)>& run);

}  // namespace heddle
