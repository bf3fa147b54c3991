// Arrays that belong to no device. Their elements move to the one that a call runs on, and stay.
#pragma once

#include <functional>

#include "heddle/event.hpp"
#include "ops/executor.hpp"

namespace heddle {

bool is_roaming(const ConstView& view) noexcept;
bool has_roaming(const Op& op) noexcept;

/// The device that has a roaming array's elements now. Null until it has been written.
detail::Backend* whereabouts(const ConstView& view);

/// Calls `visit(holder, bytes)` for each roaming array that running the op on `target` would move.
void for_each_move(const Op& op, const detail::Backend* target,
                   const std::function<void(const detail::Backend&, double)>& visit);

struct Mover {
  std::function<Event(const View& source, const View& target)> copy;
  std::function<void(const Event&)> wait_for;
};

/// Moves the op's roaming arrays to `target`, and replaces their views by ones of the memory there.
/// Without a target, an array that has been written stays where it is, and another goes to the
/// host.
void settle_arrays(Op& op, detail::Backend* target, const Mover& mover);

}  // namespace heddle
