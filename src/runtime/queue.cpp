#include "heddle/queue.hpp"

#include "core/os.hpp"
#include "runtime/queue_state.hpp"

namespace heddle {

Queue::Queue(QueueOptions options)
    : Queue(os::environment("HEDDLE_DEVICE").value_or("auto"), options) {}

Queue::Queue(std::string_view device, QueueOptions options)
    : state_(std::make_unique<detail::QueueState>(
          device == "auto" ? nullptr : &Device{device}.backend(), options)) {}

Queue::Queue(const Device& device, QueueOptions options)
    : state_(std::make_unique<detail::QueueState>(&device.backend(), options)) {}

Queue::Queue(Queue&& other) noexcept = default;
Queue& Queue::operator=(Queue&& other) noexcept = default;
Queue::~Queue() = default;

void Queue::wait() { state_->wait(); }

void Queue::wait_for(const Event& event) { state_->wait_for(event); }

Sequence Queue::record(const std::function<void()>& calls) { return state_->record(calls); }

Event Queue::replay(const Sequence& sequence) { return state_->replay(sequence.recording_); }

}  // namespace heddle
