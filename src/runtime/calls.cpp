// The public ops. Each only makes its op; the queue places and runs it.
#include <new>

#include "core/fail.hpp"
#include "core/strided.hpp"
#include "heddle/copy.hpp"
#include "heddle/filter.hpp"
#include "ops/reference.hpp"
#include "runtime/queue_state.hpp"

namespace heddle {
namespace {

ConstView on_host(const ConstView& view) {
  if (view.on_host()) return view;
  View host = allocate(view.dtype(), view.shape());
  Queue queue{"auto", {.blocking = true}};
  copy(queue, view, host);
  return host;
}

template <class Check>
Verification checked(const Check& check) try {
  return check();
} catch (const std::bad_alloc&) {
  fail_device("verify: out of host memory");
}

View writable(const ConstView& view) { return {view.location(), view.dtype(), view.shape(), view.strides()}; }

}  // namespace

Event filter(Queue& queue, const Pipeline& pipeline, const ConstView& input, const View& output) {
  return queue.state().submit(make_filter(pipeline, input, output));
}

Event copy(Queue& queue, const ConstView& source, const View& target) {
  return queue.state().submit(make_copy(source, target));
}

Event detail::fill(Queue& queue, const View& target, const ConstView& element) {
  return queue.state().submit(make_fill(target, element));
}

Event elementwise(Queue& queue, Elementwise kind, const ConstView& x, const ConstView& y, const View& out, double alpha) {
  return queue.state().submit(make_map(kind, x, y, out, alpha));
}

Event reduce(Queue& queue, Reduction kind, const ConstView& x, const ConstView& y, const View& result) {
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

Event gemm(Queue& queue, const ConstView& a, const ConstView& b, const View& c, const GemmOptions& options) {
  return queue.state().submit(make_gemm(a, b, c, options));
}

Event gemv(Queue& queue, const ConstView& a, const ConstView& x, const View& y, const GemmOptions& options) {
  return queue.state().submit(make_gemv(a, x, y, options));
}

Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output) {
  validate_filter(pipeline, input, output);
  return checked([&] { return reference::verify(pipeline, on_host(input), on_host(output)); });
}

Verification verify(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out, double alpha) {
  validate_map(kind, x, y, out);
  return checked([&] { return reference::verify(kind, on_host(x), on_host(y), on_host(out), alpha); });
}

Verification verify(Reduction kind, const ConstView& x, const ConstView& y, double result) {
  validate_reduce(kind, x, y);
  return checked([&] { return reference::verify(kind, on_host(x), on_host(y), result); });
}

Verification verify(const ConstView& a, const ConstView& b, const ConstView& c, const GemmOptions& options, const ConstView& c_before) {
  const bool reads_c = options.beta != 0.0;
  if (reads_c && (c_before.shape() != c.shape() || c_before.dtype() != c.dtype())) {
    fail_input("verify: beta is not 0, so it needs what C held before the call");
  }
  const auto make = b.shape().rank() == 1 ? make_gemv : make_gemm;
  return checked([&] {
    const ConstView left = on_host(a);
    const ConstView right = on_host(b);
    const GemmOp op = make(left, right, writable(on_host(c)), options);
    const View before = reads_c ? make(left, right, dense_copy(on_host(c_before)), options).output : op.output;
    return reference::verify(op, before, c.shape().rank());
  });
}

}  // namespace heddle
