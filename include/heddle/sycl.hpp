// Heddle's ops on a sycl::queue and unified shared memory. docs/interop.md has the rules.
#pragma once

#include <map>
#include <mutex>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>
#include <vector>

#include "heddle/heddle.hpp"
#include "heddle/opencl.hpp"

namespace heddle {

using Dependencies = std::vector<sycl::event>;

namespace detail {

inline void require_served(sycl::backend backend) {
  if (backend == sycl::backend::opencl) return;
  throw sycl::exception(sycl::errc::backend_mismatch,
                        "heddle: the queue's back end is not OpenCL; select a device of that back "
                        "end, as ONEAPI_DEVICE_SELECTOR=opencl:* does");
}

template <class Work>
auto with_sycl_errors(const Work& work) try {
  return work();
} catch (const InputError& error) {
  throw sycl::exception(sycl::errc::invalid, error.what());
} catch (const Error& error) {
  throw sycl::exception(sycl::errc::runtime, error.what());
}

/// Host tasks run on any thread and at the same time, so each takes a queue that is idle.
template <class Work>
auto with_idle_queue(const Device& device, const Work& work) {
  static std::mutex mutex;
  // Never destroyed, because the driver may be gone by then.
  static auto& idle = *new std::multimap<Backend*, Queue>;
  std::unique_lock lock{mutex};
  auto node = idle.extract(&device.backend());
  lock.unlock();
  Queue queue = node ? std::move(node.mapped()) : Queue{device, {.blocking = true}};
  auto result = work(queue);
  lock.lock();
  idle.emplace(&device.backend(), std::move(queue));
  return result;
}

inline Device device_behind(const sycl::queue& queue) {
  require_served(queue.get_backend());
  const std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)> native{
      sycl::get_native<sycl::backend::opencl>(queue), clReleaseCommandQueue};
  return opencl::device_of(native.get());
}

}  // namespace detail

/// Submits the calls that `calls(Queue&)` makes as one command, which starts after `dependencies`
/// and, on a queue that runs in order, after the commands before it. A bad argument throws
/// sycl::exception at once. A later failure goes to the queue's asynchronous handler.
template <std::invocable<Queue&> Calls>
sycl::event submit(sycl::queue& queue, const Calls& calls, const Dependencies& dependencies = {}) {
  return detail::with_sycl_errors([&] {
    const Device device = detail::device_behind(queue);
    const sycl::context context = queue.get_context();
    const Sequence sequence = detail::with_idle_queue(device, [&](Queue& own) {
                                return own.record([&] { calls(own); });
                              }).with_views([&](const ConstView& view) {
      const bool is_usm = view.on_host() &&
                          sycl::get_pointer_type(view.data(), context) != sycl::usm::alloc::unknown;
      return is_usm ? opencl::adopt(device, view) : view;
    });
    return queue.submit([&](sycl::handler& handler) {
      handler.depends_on(dependencies);
      handler.host_task([device, sequence] {
        detail::with_sycl_errors([&] {
          return detail::with_idle_queue(device, [&](Queue& own) { return own.replay(sequence); });
        });
      });
    });
  });
}

// Each op as such a command of its own.

inline sycl::event filter(sycl::queue& queue, const Pipeline& pipeline, const ConstView& input,
                          const View& output, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { filter(q, pipeline, input, output); }, after);
}

inline sycl::event gemm(sycl::queue& queue, const ConstView& a, const ConstView& b, const View& c,
                        const GemmOptions& options = {}, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { gemm(q, a, b, c, options); }, after);
}

inline sycl::event gemv(sycl::queue& queue, const ConstView& a, const ConstView& x, const View& y,
                        const GemmOptions& options = {}, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { gemv(q, a, x, y, options); }, after);
}

inline sycl::event elementwise(sycl::queue& queue, Elementwise kind, const ConstView& x,
                               const ConstView& y, const View& out, double alpha = 1,
                               const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { elementwise(q, kind, x, y, out, alpha); }, after);
}

inline sycl::event reduce(sycl::queue& queue, Reduction kind, const ConstView& x,
                          const ConstView& y, const View& result, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { reduce(q, kind, x, y, result); }, after);
}

inline sycl::event sort(sycl::queue& queue, const ConstView& keys, const View& sorted,
                        const SortOptions& options = {}, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { sort(q, keys, sorted, options); }, after);
}

inline sycl::event sort(sycl::queue& queue, const ConstView& keys, const ConstView& values,
                        const View& sorted_keys, const View& sorted_values,
                        const SortOptions& options = {}, const Dependencies& after = {}) {
  return submit(
      queue, [&](Queue& q) { sort(q, keys, values, sorted_keys, sorted_values, options); }, after);
}

inline sycl::event argsort(sycl::queue& queue, const ConstView& keys, const View& indices,
                           const SortOptions& options = {}, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { argsort(q, keys, indices, options); }, after);
}

inline sycl::event scan(sycl::queue& queue, const ConstView& input, const View& output,
                        const ScanOptions& options = {}, const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { scan(q, input, output, options); }, after);
}

inline sycl::event lower_bound(sycl::queue& queue, const ConstView& sorted,
                               const ConstView& queries, const View& counts,
                               const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { lower_bound(q, sorted, queries, counts); }, after);
}

inline sycl::event upper_bound(sycl::queue& queue, const ConstView& sorted,
                               const ConstView& queries, const View& counts,
                               const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { upper_bound(q, sorted, queries, counts); }, after);
}

inline sycl::event bounds(sycl::queue& queue, const ConstView& sorted, const View& table,
                          const Dependencies& after = {}) {
  return submit(queue, [&](Queue& q) { bounds(q, sorted, table); }, after);
}

}  // namespace heddle
