#include "core/arithmetic.hpp"
#include "core/strided.hpp"
#include "gpu/primitives.hpp"

namespace heddle::gpu {
namespace {

/// Mirrors Arguments in kernels/search.cl.
struct SearchArguments {
  KeyOrder order;
  Line sorted, queries, out;
  std::int64_t size, count, row_step;
};

}  // namespace

void run(const SearchOp& op, const Launcher& launcher) {
  const Stager& stager = launcher.stager;
  const ConstView sorted = stager.usable(op.sorted, may_overlap(op.sorted, op.output));
  const ConstView queries =
      op.queries ? stager.usable(*op.queries, is_spoilt_by(*op.queries, op.output)) : sorted;
  const AlignedOutput out{op.output, stager};
  const DType dtype = sorted.dtype();
  const KernelForm form{{"keys", "search"},
                        launcher.threads(128),
                        0,
                        1,
                        {{{"KEY_BYTES", size_of(dtype)},
                          {"VALUE_BYTES", size_of(out.view.dtype())},
                          {"FLOATING", is_floating(dtype)},
                          {"DENSE", 0},
                          {"KIND", static_cast<int>(op.kind)}}}};
  launcher.launch(form, ceil_div(op.count(), form.threads),
                  {&buffer_of(sorted), &buffer_of(queries), &buffer_of(out.view)},
                  SearchArguments{{dtype, {}},
                                  line_of(sorted),
                                  line_of(queries),
                                  line_of(out.view),
                                  sorted.shape()[0],
                                  op.count(),
                                  out.view.strides()[0]});
  out.deliver();
}

}  // namespace heddle::gpu
