// Heddle among your own CUDA code, with no copies. docs/interop.md has the rules.
#pragma once

#include <memory>

#include "heddle/queue.hpp"
#include "heddle/view.hpp"

/// cudaStream_t and CUstream point to it.
struct CUstream_st;

namespace heddle::cuda {

/// A queue on your stream. Each call has put its work there when it returns, or has thrown. The
/// stream may be destroyed after the last call.
Queue adopt(CUstream_st* stream, QueueOptions options = {});

/// The stream of a queue that names a card. From now on the queue acts like an adopted one.
CUstream_st* stream_of(Queue& queue);

/// A view whose pointer is really to a card's memory. That must outlive the work on it. `owner` is
/// kept as long as any view of it is.
View adopt(const View& pointed_to, std::shared_ptr<const void> owner = {});
ConstView adopt(const ConstView& pointed_to, std::shared_ptr<const void> owner = {});

/// As heddle::view, for a pointer to a card's memory.
template <Element T, class... RowBytes>
ViewOf<T> view(T* data, const Shape& shape, RowBytes... row_bytes) {
  return adopt(heddle::view(data, shape, row_bytes...));
}

/// The first element of a view on a card. Heddle then waits for the whole card before it reuses
/// that memory.
void* pointer_of(const View& view);
const void* pointer_of(const ConstView& view);

/// Waits for all work on a card, yours included.
void finish_all(const Device& card);

}  // namespace heddle::cuda
