#include "gpu/host_bands.hpp"

#include <algorithm>

#include "core/strided.hpp"

namespace heddle::gpu {
namespace {

/// Enough for one band to be copied, one to go up, one to be computed and one to come down.
constexpr std::int64_t slot_count = 4;

/// Small bands fill the pipeline sooner, and large ones cost fewer calls.
std::int64_t band_bytes(std::int64_t total_bytes) {
  return std::clamp<std::int64_t>(total_bytes / 12, 1 << 20, 6 << 20);
}

Region band_region(const ConstView& view, Rows rows, Workspace& workspace, Workspace::Use use) {
  const Strides strides = dense_strides(view.shape(), size_of(view.dtype()));
  return {&workspace.buffer(use, rows.count * strides[0]), 0, strides, rows};
}

}  // namespace

View HostBands::Staging::view(driver::Context& context, DType dtype, const Shape& shape) {
  if (const std::int64_t bytes = shape.size() * size_of(dtype); bytes > bytes_) {
    // Locking pages takes milliseconds, so leave room for the next band's longer halo.
    memory_ = context.allocate_page_locked(bytes + bytes / 4);
    bytes_ = bytes + bytes / 4;
  }
  return {memory_->data(), dtype, shape};
}

HostBands::HostBands(Backend& backend, std::shared_ptr<driver::Stream> queue_stream)
    : backend_(backend), device_(backend.resources()) {
  slots_.push_back(std::make_unique<Slot>(Slot{{device_.buffers, std::move(queue_stream)}}));
}

HostBands::Slot& HostBands::slot(std::size_t index) {
  if (index == slots_.size()) {
    const std::shared_ptr<driver::Stream> stream = device_.context->make_stream();
    device_.buffers.watch(stream);
    slots_.push_back(std::make_unique<Slot>(Slot{{device_.buffers, stream}}));
  }
  return *slots_[index];
}

HostBands::Side HostBands::side_of(const ConstView& view, Rows rows, bool writable) {
  if (!view.on_host()) return {region_of(view), nullptr};
  // The gaps of a strided view are not ours to hand to a driver, and neither are the other rows.
  if (!view.is_dense()) return {};
  const ConstView own = view.slice(0, rows.first, rows.count);
  const auto address = reinterpret_cast<std::intptr_t>(own.data());
  if (address % size_of(view.dtype()) == 0) {
    if (auto wrapped = device_.wrap(own.data(), own.bytes(), writable)) {
      const Region whole{wrapped.get(), 0, view.strides(), rows, address % 16};
      return {whole, std::move(wrapped)};
    }
  }
  return {std::nullopt, nullptr, backend_.is_page_locked(view)};
}

HostBands::Cut HostBands::cut_for(const BandJob& job, const Side& input, const Side& output) const {
  const std::int64_t height = job.rows.count;
  const std::int64_t up = input.whole ? 0 : job.input.bytes() / job.input.shape()[0];
  const std::int64_t down = output.whole ? 0 : job.output.bytes() / job.input.shape()[0];
  const std::int64_t moved = std::max(up, down) * height;
  const std::int64_t bands =
      std::clamp<std::int64_t>(ceil_div(moved, band_bytes(moved)), 1,
                               std::max<std::int64_t>(height / (4 * job.halo + 1), 1));
  const std::int64_t rows = ceil_div(height, bands);
  if (moved == 0) return {rows, slot_count};
  const std::int64_t room = device_.info.memory_bytes / 2 / (up + down + job.scratch_row_bytes);
  if (slot_count * (rows + 2 * job.halo) <= room) return {rows, slot_count};
  return {std::clamp<std::int64_t>(room - 2 * job.halo, 1, rows), 1};
}

Region HostBands::upload(const ConstView& input, bool page_locked, Rows rows, Slot& slot,
                         Trace* trace) {
  const Region region = band_region(input, rows, slot.workspace, Workspace::Use::input);
  const View staged = page_locked ? View{}
                                  : slot.upload.view(*device_.context, input.dtype(),
                                                     input.shape().with(0, rows.count));
  driver::Stream& stream = slot.workspace.stream();
  for_each_run(rows, input.shape()[0], [&](Rows run, std::int64_t skipped) {
    ConstView part = input.slice(0, run.first, run.count);
    if (!page_locked) {
      copy_on_host(part, staged.slice(0, skipped, run.count));
      part = staged.slice(0, skipped, run.count);
    }
    time_on_device(trace, Phase::upload, stream, [&] {
      stream.upload(part.data(), *region.buffer, skipped * region.strides[0], part.bytes());
    });
  });
  return region;
}

void HostBands::download(const Region& result, const View& output, bool page_locked, Slot& slot,
                         Trace* trace) {
  const View part = output.slice(0, result.rows.first, result.rows.count);
  const View target =
      page_locked ? part : slot.download.view(*device_.context, part.dtype(), part.shape());
  driver::Stream& stream = slot.workspace.stream();
  time_on_device(trace, Phase::download, stream,
                 [&] { stream.download(*result.buffer, 0, target.data(), target.bytes()); });
  if (!page_locked) slot.delivery = {target, part};
}

void HostBands::complete(Slot& slot) {
  const auto delivery = std::exchange(slot.delivery, std::nullopt);
  if (std::exchange(slot.busy, false)) slot.workspace.stream().finish();
  if (delivery) copy_on_host(delivery->first, delivery->second);
}

void HostBands::run_bands(const BandJob& job, const Side& input, const Side& output, Trace* trace) {
  const auto [band_rows, slots] = cut_for(job, input, output);
  const std::int64_t end = job.rows.first + job.rows.count;
  const auto earlier_calls =
      band_rows < job.rows.count ? slot(0).workspace.stream().mark() : nullptr;
  if (slots == 1) {
    for (const auto& idle : slots_) idle->workspace.release();
  }

  // OpenCL leaves it undefined what queues that write to one buffer at once do.
  const bool take_turns = earlier_calls && output.whole && !output.whole->buffer->is_pointer();
  std::shared_ptr<driver::Marker> last_kernel;
  std::int64_t band = 0;
  for (std::int64_t first = job.rows.first; first < end; first += band_rows, ++band) {
    const Rows rows{first, std::min(band_rows, end - first)};
    Slot& current = slot(band % slots);
    complete(current);
    current.busy = true;
    if (band > 0 && band < slots) current.workspace.stream().wait_for(*earlier_calls);
    const Region source =
        input.whole ? *input.whole
                    : upload(job.input, input.page_locked, job.rows_read(rows), current, trace);
    const Region result =
        output.whole ? *output.whole
                     : band_region(job.output, rows, current.workspace, Workspace::Use::output);
    if (last_kernel) current.workspace.stream().wait_for(*last_kernel);
    has_delivered = has_delivered || output.wrapped;
    job.compute(source, result, rows, current.workspace);
    if (take_turns) last_kernel = current.workspace.stream().mark();
    has_delivered = has_delivered || job.output.on_host();
    if (!output.whole) download(result, job.output, output.page_locked, current, trace);
    current.workspace.stream().flush();
  }
  for (std::int64_t oldest = std::max<std::int64_t>(band - slots, 0); oldest < band; ++oldest) {
    complete(slot(oldest % slots));
  }
}

void HostBands::run(const BandJob& job, Trace* trace) {
  const Side input = side_of(job.input, {0, job.input.shape()[0]}, false);
  const Side output = side_of(job.output, job.rows, true);
  if (!output.whole && !output.page_locked)
    fault_in_apart(job.output.slice(0, job.rows.first, job.rows.count));
  try {
    run_bands(job, input, output, trace);
    if (output.wrapped)
      slot(0).workspace.stream().publish(*output.wrapped, job.rows.count * job.output.strides()[0]);
  } catch (...) {
    // The caller may free its memory once it has seen the error, so nothing may still be using it.
    for (const auto& unfinished : slots_) {
      unfinished->delivery.reset();
      try {
        complete(*unfinished);
      } catch (const DeviceError&) {
        // The first error is the one to report.
      }
    }
    throw;
  }
}

}  // namespace heddle::gpu
