// Heddle among your own OpenCL code, with no copies. docs/interop.md has the rules.
#pragma once

#include "heddle/queue.hpp"
#include "heddle/view.hpp"

/// OpenCL's handles point to these.
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_mem;

namespace heddle::opencl {

/// A queue on yours, which must run in order. Each call has put its work there when it returns, or
/// has thrown.
Queue adopt(_cl_command_queue* queue, QueueOptions options = {});

/// The device of a queue of yours, in that queue's context, which is retained until the process
/// ends.
Device device_of(_cl_command_queue* queue);

/// These three are not retained for you. The queue must name a device, and from now on acts like
/// an adopted one.
_cl_command_queue* queue_of(Queue& queue);
_cl_context* context_of(const Device& device);
_cl_device_id* id_of(const Device& device);

struct Place {
  _cl_mem* buffer;
  /// In bytes.
  std::int64_t offset = 0;
};

/// A view of a buffer in the device's context, which it retains.
View view(const Device& device, Place first, DType dtype, const Shape& shape,
          const Strides& strides);

/// Likewise, dense.
template <Element T>
View view(const Device& device, _cl_mem* buffer, const Shape& shape, std::int64_t offset = 0) {
  return view(device, {buffer, offset}, dtype_of<T>, shape, dense_strides(shape, sizeof(T)));
}

/// A view whose pointer is really to Intel's unified shared memory in the device's context.
View adopt(const Device& device, const View& pointed_to);
ConstView adopt(const Device& device, const ConstView& pointed_to);

/// Where a view on an OpenCL device begins. The buffer lives as long as the view.
Place place_of(const ConstView& view);

}  // namespace heddle::opencl
