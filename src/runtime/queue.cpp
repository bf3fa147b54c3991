#include "heddle/queue.hpp"

#include "core/fail.hpp"
#include "core/os.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/registry.hpp"

namespace heddle {
namespace {

Policy policy_named(std::string_view name) {
  if (name == "auto") return {placement::Mode::fastest};
  if (name == "all") return {placement::Mode::all};
  Policy policy{placement::Mode::listed};
  for (const Device& device : devices_named(name)) {
    if (device.id() == "reference" && device.id() != name)
      fail_input("the reference cannot be in a list, because it rounds unlike the other devices");
    policy.listed.push_back(&device.backend());
  }
  return policy;
}

}  // namespace

std::string default_device() { return os::environment("HEDDLE_DEVICE").value_or("auto"); }

Queue::Queue(QueueOptions options) : Queue(default_device(), options) {}

Queue::Queue(std::string_view device, QueueOptions options)
    : state_(std::make_unique<detail::QueueState>(policy_named(device), options)) {}

Queue::Queue(const Device& device, QueueOptions options)
    : state_(std::make_unique<detail::QueueState>(
          Policy{placement::Mode::listed, {&device.backend()}}, options)) {}

Queue::Queue(std::unique_ptr<detail::QueueState> state) noexcept : state_(std::move(state)) {}

Queue::Queue(Queue&& other) noexcept = default;
Queue& Queue::operator=(Queue&& other) noexcept = default;
Queue::~Queue() = default;

Device Queue::device() const {
  if (!state_->pinned())
    fail_input("queue: it chooses among devices; make one that names a device");
  return Device{*state_->pinned()};
}

void Queue::wait() { state_->wait(); }

void Queue::wait_for(const Event& event) { state_->wait_for(event); }

Sequence Queue::record(const std::function<void()>& calls) { return state_->record(calls); }

std::vector<Placement> Queue::explain(const std::function<void()>& calls) {
  return state_->explain(calls);
}

Event Queue::replay(const Sequence& sequence) { return state_->replay(sequence.recording_); }

Sequence Sequence::with_views(const std::function<ConstView(const ConstView&)>& replace) const {
  auto changed = std::make_shared<detail::Recording>(*recording_);
  for (Op& op : changed->ops) {
    for (ConstView* view : views_of(op).all()) {
      if (view) *view = replace(*view);
    }
  }
  return Sequence{std::move(changed)};
}

}  // namespace heddle
