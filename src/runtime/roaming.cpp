#include "runtime/roaming.hpp"

#include <algorithm>
#include <mutex>

#include "core/memory.hpp"
#include "heddle/array.hpp"
#include "runtime/call.hpp"
#include "runtime/registry.hpp"

namespace heddle {
namespace {

struct RoamingMemory final : detail::Memory {
  explicit RoamingMemory(std::int64_t size) : bytes(size) {}

  const std::int64_t bytes;
  /// Guards the rest. Queues on several threads may read one array.
  std::mutex mutex;
  detail::Backend* holder = nullptr;
  View storage;
  /// The copy that fills `storage`, and what it copies from, until it is known to have ended well.
  std::optional<Event> arrival;
  detail::Backend* last_holder = nullptr;
  View last_storage;

  /// A move that failed, or was dropped behind a failure, must not lose the elements.
  void check_arrival() {
    if (!arrival || !arrival->done()) return;
    if (arrival->call()->finish()) std::tie(holder, storage) = std::tie(last_holder, last_storage);
    arrival.reset();
    last_storage = {};
  }
};

RoamingMemory& memory_of(const ConstView& view) {
  return static_cast<RoamingMemory&>(*view.location().memory);
}

/// Whether the op writes all of the array and reads none of it.
bool is_replaced(const Op& op, const RoamingMemory& memory) {
  const auto [outputs, inputs] = views_of(op);
  const auto is_in = [&](const ConstView* view) {
    return view && view->location().memory.get() == &memory;
  };
  return !reads_output(op) && std::ranges::none_of(inputs, is_in) &&
         std::ranges::any_of(outputs, [&](const ConstView* view) {
           return is_in(view) && view->bytes() == memory.bytes;
         });
}

}  // namespace

bool is_roaming(const ConstView& view) noexcept {
  return !view.on_host() && !view.location().memory->backend();
}

bool has_roaming(const Op& op) noexcept {
  return std::ranges::any_of(views_of(op).all(),
                             [](const ConstView* view) { return view && is_roaming(*view); });
}

detail::Backend* whereabouts(const ConstView& view) {
  const std::scoped_lock lock{memory_of(view).mutex};
  memory_of(view).check_arrival();
  return memory_of(view).holder;
}

void for_each_move(const Op& op, const detail::Backend* target,
                   const std::function<void(const detail::Backend&, double)>& visit) {
  std::array<const RoamingMemory*, 4> seen{};
  std::size_t count = 0;
  for (const ConstView* view : views_of(op).all()) {
    if (!view || !is_roaming(*view) || std::ranges::contains(seen, &memory_of(*view))) continue;
    const RoamingMemory& memory = *(seen[count++] = &memory_of(*view));
    const detail::Backend* holder = whereabouts(*view);
    if (holder && holder != target && !is_replaced(op, memory))
      visit(*holder, static_cast<double>(memory.bytes));
  }
}

void settle_arrays(Op& op, detail::Backend* target, const Mover& mover) {
  const Op given = op;
  for (ConstView* view : views_of(op).all()) {
    if (!view || !is_roaming(*view)) continue;
    RoamingMemory& memory = memory_of(*view);
    const std::scoped_lock lock{memory.mutex};
    memory.check_arrival();
    detail::Backend* const wanted =
        target ? target : (memory.holder ? memory.holder : &cpu_backend());
    if (memory.arrival && memory.holder != wanted) {
      memory.arrival->call()->finish();
      memory.check_arrival();
    }
    if (memory.holder != wanted) {
      const View storage = wanted->allocate(DType::u8, {memory.bytes});
      if (memory.holder && !is_replaced(given, memory)) {
        memory.arrival = mover.copy(memory.storage, storage);
        std::tie(memory.last_holder, memory.last_storage) = std::tie(memory.holder, memory.storage);
      }
      memory.holder = wanted;
      memory.storage = storage;
    } else if (memory.arrival) {
      mover.wait_for(*memory.arrival);
    }
    detail::Location location = memory.storage.location();
    location.offset += view->location().offset;
    *view = {std::move(location), view->dtype(), view->shape(), view->strides()};
  }
}

View allocate_roaming(DType dtype, const Shape& shape) {
  return detail::dense_view(std::make_shared<RoamingMemory>(shape.size() * size_of(dtype)), nullptr,
                            dtype, shape);
}

Device device_of(const ConstView& view) {
  detail::Backend* holder = is_roaming(view) ? whereabouts(view) : detail::holder_of(view);
  return Device{holder ? *holder : cpu_backend()};
}

}  // namespace heddle
