// Questions about strided layouts, and copies between them on the host.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/view.hpp"

namespace heddle {

/// The bytes that a view spans, as offsets from its first element.
struct ByteRange {
  std::int64_t begin;
  std::int64_t end;
};

ByteRange byte_range(const ConstView& view) noexcept;

/// True if the spans meet, even where the elements only interleave.
bool may_overlap(const ConstView& a, const ConstView& b) noexcept;

/// Whether two elements of the view may share memory, as in a broadcast.
bool may_overlap_itself(const ConstView& view) noexcept;

/// Copies on this thread. The layouts must not overlap; a source stride may be 0.
void copy_strided(const Shape& shape, std::int64_t element_bytes, const std::byte* source,
                  const Strides& source_strides, std::byte* target, const Strides& target_strides);

/// Copies between host views of one shape and type that do not overlap, on all threads if it pays.
void copy_on_host(const ConstView& source, const View& target);

/// For an output that threads are about to write side by side. If it is fresh, they would all meet
/// each huge page at once, and each clear one for it.
void fault_in_apart(const View& output);

/// A dense copy of a host view.
View dense_copy(const ConstView& source);

}  // namespace heddle
