// The public ops. Each only makes its op; the queue places and runs it.
#include "core/fail.hpp"
#include "heddle/heddle.hpp"
#include "runtime/queue_state.hpp"

namespace heddle {

Event filter(Queue& queue, const Pipeline& pipeline, const ConstView& input, const View& output) {
  return queue.state().submit(make_filter(pipeline, input, output));
}

Event copy(Queue& queue, const ConstView& source, const View& target) {
  return queue.state().submit(make_copy(source, target));
}

Event detail::fill(Queue& queue, const View& target, const ConstView& element) {
  return queue.state().submit(make_fill(target, element));
}

Event elementwise(Queue& queue, Elementwise kind, const ConstView& x, const ConstView& y,
                  const View& out, double alpha) {
  return queue.state().submit(make_map(kind, x, y, out, alpha));
}

Event reduce(Queue& queue, Reduction kind, const ConstView& x, const ConstView& y,
             const View& result) {
  return queue.state().submit(make_reduce(kind, x, y, result));
}

double reduce(Queue& queue, Reduction kind, const ConstView& x, const ConstView& y) {
  if (queue.state().is_recording()) {
    fail_input("{}: a sequence cannot return a number; give reduce a view for it", name_of(kind));
  }
  return visit_floating(x.dtype(), [&](auto result) -> double {
    reduce(queue, kind, x, y, view(&result, Shape{}));
    queue.wait();
    return result;
  });
}

Event gemm(Queue& queue, const ConstView& a, const ConstView& b, const View& c,
           const GemmOptions& options) {
  return queue.state().submit(make_gemm(a, b, c, options));
}

Event gemv(Queue& queue, const ConstView& a, const ConstView& x, const View& y,
           const GemmOptions& options) {
  return queue.state().submit(make_gemv(a, x, y, options));
}

Event sort(Queue& queue, const ConstView& keys, const View& sorted, const SortOptions& options) {
  return queue.state().submit(validated(SortOp{keys, {}, sorted, {}, options}));
}

Event sort(Queue& queue, const ConstView& keys, const ConstView& values, const View& sorted_keys,
           const View& sorted_values, const SortOptions& options) {
  return queue.state().submit(validated(SortOp{keys, values, sorted_keys, sorted_values, options}));
}

Event argsort(Queue& queue, const ConstView& keys, const View& indices,
              const SortOptions& options) {
  return queue.state().submit(validated(SortOp{keys, {}, {}, indices, options}));
}

Event scan(Queue& queue, const ConstView& input, const View& output, const ScanOptions& options) {
  return queue.state().submit(validated(ScanOp{input, output, options.total, options.inclusive}));
}

Event lower_bound(Queue& queue, const ConstView& sorted, const ConstView& queries,
                  const View& counts) {
  return queue.state().submit(validated(SearchOp{SearchOp::Kind::lower, sorted, queries, counts}));
}

Event upper_bound(Queue& queue, const ConstView& sorted, const ConstView& queries,
                  const View& counts) {
  return queue.state().submit(validated(SearchOp{SearchOp::Kind::upper, sorted, queries, counts}));
}

Event bounds(Queue& queue, const ConstView& sorted, const View& table) {
  return queue.state().submit(validated(SearchOp{SearchOp::Kind::buckets, sorted, {}, table}));
}

}  // namespace heddle
