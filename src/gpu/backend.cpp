#include "gpu/backend.hpp"

#include "core/clock.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/memory.hpp"
#include "core/strided.hpp"
#include "gpu/executor.hpp"

namespace heddle::gpu {
namespace {

struct DeviceMemory final : detail::Memory {
  DeviceMemory(Backend& holder, BufferPool::Lease leased)
      : Memory(&holder, leased->address), buffer(std::move(leased)) {}

  BufferPool::Lease buffer;
};

}  // namespace

class Backend::PageLockedMemory final : public detail::Memory {
 public:
  PageLockedMemory(Backend& owner, std::int64_t bytes)
      : Memory(&owner),
        owner_(owner),
        memory_(owner.resources().context->allocate_page_locked(bytes)),
        end_(data() + bytes) {
    const std::scoped_lock lock{owner_.page_locked_mutex_};
    owner_.page_locked_.emplace(end_, data());
  }
  ~PageLockedMemory() override {
    if (owner_.origin_.inherited()) {
      abandon(memory_);
      return;
    }
    const std::scoped_lock lock{owner_.page_locked_mutex_};
    owner_.page_locked_.erase(end_);
  }

  [[nodiscard]] std::byte* data() const noexcept { return memory_->data(); }

 private:
  Backend& owner_;
  std::unique_ptr<driver::PageLocked> memory_;
  const std::byte* end_;
};

Resources::Resources(const DeviceInfo& device, std::unique_ptr<driver::Context> opened)
    : info(device), context(std::move(opened)), buffers(*context, device), kernels(*context) {}

std::shared_ptr<const FilterKernels> Resources::filter_kernels(const FilterPlan& plan,
                                                               const Situation& situation,
                                                               Trace* trace) {
  const std::pair key{structure_of(plan), situation};
  std::unique_lock lock{mutex_};
  if (const auto known = filters_.find(key); known != filters_.end()) return known->second;
  lock.unlock();
  auto made = std::make_shared<const FilterKernels>(plan, situation, info, context->traits(),
                                                    kernels, trace);
  lock.lock();
  return filters_.emplace(key, std::move(made)).first->second;
}

std::unique_ptr<driver::Buffer> Resources::wrap(const std::byte* data, std::int64_t bytes,
                                                bool writable) {
  return bytes <= info.memory_bytes / 2 ? context->wrap(data, bytes, writable) : nullptr;
}

Resources& Backend::resources() {
  if (origin_.inherited()) {
    fail_device(
        "{}: its driver was started before this process was forked; start a new program instead "
        "(in Python, multiprocessing's 'spawn')",
        info().id);
  }
  const std::scoped_lock lock{mutex_};
  if (!resources_) {
    start_seconds_ =
        seconds_for([&] { resources_ = std::make_unique<Resources>(info(), open_(info().id)); });
  }
  return *resources_;
}

std::unique_ptr<Executor> Backend::make_executor() {
  return gpu::make_executor(*this, resources().context->make_stream());
}

View Backend::allocate(DType dtype, const Shape& shape) {
  auto buffer = resources().buffers.lease(shape.size() * size_of(dtype));
  return detail::dense_view(std::make_shared<DeviceMemory>(*this, std::move(buffer)), nullptr,
                            dtype, shape);
}

View Backend::allocate_page_locked(DType dtype, const Shape& shape) {
  auto memory = std::make_shared<PageLockedMemory>(
      *this, std::max<std::int64_t>(shape.size() * size_of(dtype), 1));
  std::byte* data = memory->data();
  return detail::dense_view(std::move(memory), data, dtype, shape);
}

std::optional<View> Backend::wrap(const ConstView& view, bool writable) {
  const auto [begin, end] = byte_range(view);
  const bool fits = begin == 0 && end > 0 && end == without_repeats(view).bytes() &&
                    reinterpret_cast<std::intptr_t>(view.data()) % 16 == 0;
  auto buffer = fits ? resources().wrap(view.data(), end, writable) : nullptr;
  if (!buffer) return std::nullopt;
  return View{{nullptr, 0, std::make_shared<DeviceMemory>(*this, std::move(buffer))},
              view.dtype(),
              view.shape(),
              view.strides()};
}

View Backend::adopt(const ConstView& layout, detail::Address first,
                    std::shared_ptr<const void> owner) {
  const auto [begin, end] = byte_range(layout);
  first.start += begin;
  const BufferPool::Lease buffer{resources().context->adopt_memory(first, end - begin).release(),
                                 [this, owner = std::move(owner)](const driver::Buffer* adopted) {
                                   if (!origin_.inherited()) delete adopted;
                                 }};
  return {{nullptr, first.start - begin - buffer->address.start,
           std::make_shared<DeviceMemory>(*this, buffer)},
          layout.dtype(),
          layout.shape(),
          layout.strides()};
}

bool Backend::is_page_locked(const ConstView& view) {
  const auto [begin, end] = byte_range(view);
  const std::scoped_lock lock{page_locked_mutex_};
  const auto found = page_locked_.lower_bound(view.data() + end);
  return found != page_locked_.end() && std::less_equal{}(found->second, view.data() + begin);
}

const driver::Buffer& buffer_of(const ConstView& view) {
  return *static_cast<const DeviceMemory&>(*view.location().memory).buffer;
}

}  // namespace heddle::gpu
