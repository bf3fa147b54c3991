// Linked into a copy of the program in place of the library's ops, so that --verify can be seen to
// fail.
#include "heddle/heddle.hpp"

namespace heddle {
namespace {

Event write_zeros(Queue& queue, const View& output) {
  return visit_dtype(output.dtype(), [&](auto zero) { return fill(queue, output, zero); });
}

}  // namespace

Event filter(Queue& queue, const Pipeline& /*pipeline*/, const ConstView& /*input*/,
             const View& output) {
  return write_zeros(queue, output);
}

Event reduce(Queue& queue, Reduction /*kind*/, const ConstView& /*x*/, const ConstView& /*y*/,
             const View& result) {
  return write_zeros(queue, result);
}

Event gemm(Queue& queue, const ConstView& /*a*/, const ConstView& /*b*/, const View& c,
           const GemmOptions& /*options*/) {
  return write_zeros(queue, c);
}

}  // namespace heddle
