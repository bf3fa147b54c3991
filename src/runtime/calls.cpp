// The public ops. Each only names its op; the queue validates, places and runs it.
#include <cstring>
#include <new>

#include "core/fail.hpp"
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

}  // namespace

Event filter(Queue& queue, const Pipeline& pipeline, const ConstView& input, const View& output) {
  return queue.state().submit(FilterOp{pipeline, input, output});
}

Event copy(Queue& queue, const ConstView& source, const View& target) {
  return queue.state().submit(CopyOp{source, target});
}

Event detail::fill(Queue& queue, const View& target, const ConstView& element) {
  FillOp op{target, element.dtype(), {}};
  std::memcpy(op.value.data(), element.data(), size_of(element.dtype()));
  return queue.state().submit(std::move(op));
}

Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output) try {
  validate_filter(pipeline, input, output);
  return reference::verify(pipeline, on_host(input), on_host(output));
} catch (const std::bad_alloc&) {
  fail_device("verify: out of host memory");
}

}  // namespace heddle
