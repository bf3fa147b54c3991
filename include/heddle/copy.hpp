// Moving and setting data. These calls run on the device that holds the memory, on any queue.
#pragma once

#include "heddle/event.hpp"
#include "heddle/queue.hpp"
#include "heddle/view.hpp"

namespace heddle {

namespace detail {
/// `element` is a host view of one element, read before the call returns.
Event fill(Queue& queue, const View& target, const ConstView& element);
}  // namespace detail

/// Copies between views of one shape and type, wherever each lies. They may overlap.
Event copy(Queue& queue, const ConstView& source, const View& target);

/// A copy from the host.
inline Event upload(Queue& queue, const ConstView& host, const View& target) {
  return copy(queue, host, target);
}

/// A copy to the host.
inline Event download(Queue& queue, const ConstView& source, const View& host) {
  return copy(queue, source, host);
}

/// Sets every element. `T` must be the view's element type.
template <Element T>
Event fill(Queue& queue, const View& target, T value) {
  return detail::fill(queue, target, view(&value, Shape{}));
}

}  // namespace heddle
