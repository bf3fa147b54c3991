// The public checks. Each validates as its op does, and brings the arrays to the reference.
#include <algorithm>
#include <new>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/overloaded.hpp"
#include "core/strided.hpp"
#include "heddle/copy.hpp"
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

/// The op's outputs hold its result, and `before` what the first of them held until then.
Verification verify_on_host(const Op& op, const ConstView& before) {
  return std::visit(
      Overloaded{
          [](const FilterOp& o) { return reference::verify(o.pipeline, o.input, o.output); },
          [](const MapOp& o) { return reference::verify(o.kind, o.x, o.y, o.output, o.alpha); },
          [](const ReduceOp& o) {
            return visit_floating(o.x.dtype(), [&](auto result) {
              std::memcpy(&result, o.output.data(), sizeof result);
              return reference::verify(o.kind, o.x, o.y, result);
            });
          },
          [&](const GemmOp& o) {
            return reference::verify(o, reads_output(op) ? before : o.output,
                                     o.batch() > 1 ? 3 : 2);
          },
          [](const auto& o) -> Verification {
            if constexpr (requires { reference::verify(o); }) return reference::verify(o);
            throw std::logic_error("this op has no reference");
          }},
      op);
}

}  // namespace

std::vector<Verification> Queue::verify(const std::function<void()>& calls) {
  const auto take_copy = [&](ConstView* view) {
    if (!view) return;
    const View host = allocate(view->dtype(), view->shape());
    copy(*this, *view, host);
    *view = host;
  };
  std::vector<Verification> verifications;
  const Sequence sequence = record(calls);
  for (Op op : sequence.recording_->ops) {
    if (only_moves_data(op) || std::holds_alternative<KernelOp>(op)) {
      state_->submit(std::move(op));
      continue;
    }
    Op given = op;
    const auto [outputs, inputs] = views_of(op);
    ConstView before = *(outputs[0] ? outputs[0] : outputs[1]);
    if (reads_output(op)) take_copy(&before);
    std::ranges::for_each(inputs, take_copy);
    state_->submit(std::move(given));
    std::ranges::for_each(outputs, take_copy);
    wait();
    verifications.push_back(checked([&] { return verify_on_host(op, before); }));
  }
  wait();
  return verifications;
}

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
