// The public checks. Each validates as its op does, and brings the arrays to the reference.
#include <new>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/strided.hpp"
#include "heddle/copy.hpp"
#include "ops/op.hpp"
#include "ops/reference.hpp"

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

template <class Whole>
Verification checked_op(const Whole& made) {
  Op op = validated(made);
  return checked([&] {
    for (ConstView* view : views_of(op).all()) {
      if (view) *view = on_host(*view);
    }
    return reference::verify(std::get<Whole>(op));
  });
}

}  // namespace

Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output) {
  validate_filter(pipeline, input, output);
  return checked([&] { return reference::verify(pipeline, on_host(input), on_host(output)); });
}

Verification verify(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out,
                    double alpha) {
  validate_map(kind, x, y, out);
  return checked(
      [&] { return reference::verify(kind, on_host(x), on_host(y), on_host(out), alpha); });
}

Verification verify(Reduction kind, const ConstView& x, const ConstView& y, double result) {
  validate_reduce(kind, x, y);
  return checked([&] { return reference::verify(kind, on_host(x), on_host(y), result); });
}

Verification verify(const ConstView& a, const ConstView& b, const ConstView& c,
                    const GemmOptions& options, const ConstView& c_before) {
  const bool reads_c = options.beta != 0.0;
  if (reads_c && (c_before.shape() != c.shape() || c_before.dtype() != c.dtype())) {
    fail_input("verify: beta is not 0, so it needs what C held before the call");
  }
  const auto make = b.shape().rank() == 1 ? make_gemv : make_gemm;
  return checked([&] {
    const ConstView left = on_host(a);
    const ConstView right = on_host(b);
    const GemmOp op = make(left, right, as_writable(on_host(c)), options);
    const View before =
        reads_c ? make(left, right, dense_copy(on_host(c_before)), options).output : op.output;
    return reference::verify(op, before, c.shape().rank());
  });
}

Verification verify_sort(const ConstView& keys, const ConstView& sorted,
                         const SortOptions& options) {
  return checked_op(SortOp{keys, {}, as_writable(sorted), {}, options});
}

Verification verify_sort(const ConstView& keys, const ConstView& values,
                         const ConstView& sorted_keys, const ConstView& sorted_values,
                         const SortOptions& options) {
  return checked_op(
      SortOp{keys, values, as_writable(sorted_keys), as_writable(sorted_values), options});
}

Verification verify_argsort(const ConstView& keys, const ConstView& indices,
                            const SortOptions& options) {
  return checked_op(SortOp{keys, {}, {}, as_writable(indices), options});
}

Verification verify_scan(const ConstView& input, const ConstView& output,
                         const ScanOptions& options) {
  return checked_op(ScanOp{input, as_writable(output), options.total, options.inclusive});
}

Verification verify_lower_bound(const ConstView& sorted, const ConstView& queries,
                                const ConstView& counts) {
  return checked_op(SearchOp{SearchOp::Kind::lower, sorted, queries, as_writable(counts)});
}

Verification verify_upper_bound(const ConstView& sorted, const ConstView& queries,
                                const ConstView& counts) {
  return checked_op(SearchOp{SearchOp::Kind::upper, sorted, queries, as_writable(counts)});
}

Verification verify_bounds(const ConstView& sorted, const ConstView& table) {
  return checked_op(SearchOp{SearchOp::Kind::buckets, sorted, {}, as_writable(table)});
}

std::optional<std::int64_t> first_unsorted(const ConstView& keys) {
  return reference::first_unsorted(keys.shape().rank() == 1 ? keys
                                                            : keys.reshape({keys.shape().size()}));
}

}  // namespace heddle
