// Stable sorts, and searches in what they give. Every view has one axis.
//
// Keys are 32 or 64-bit integers or floats. Among floats the two zeros are equal, and every NaN is
// greater than infinity. Indices and counts are 32 or 64-bit integers.
#pragma once

#include <optional>
#include <span>

#include "heddle/event.hpp"
#include "heddle/queue.hpp"
#include "heddle/verification.hpp"
#include "heddle/view.hpp"

namespace heddle {

struct SortOptions {
  /// Equal keys keep their order either way.
  bool descending = false;
  /// Only these bits of an unsigned key count. This is not needed for speed: bits that are the same
  /// in every key are skipped anyway.
  int first_bit = 0;
  std::optional<int> end_bit = {};
};

/// An output may be its input, in this and every call below.
Event sort(Queue& queue, const ConstView& keys, const View& sorted,
           const SortOptions& options = {});

/// Each value, of any type of 4 or 8 bytes, moves with its key.
Event sort(Queue& queue, const ConstView& keys, const ConstView& values, const View& sorted_keys,
           const View& sorted_values, const SortOptions& options = {});

/// The indices that would sort the keys.
Event argsort(Queue& queue, const ConstView& keys, const View& indices,
              const SortOptions& options = {});

/// One member of each record, so that a sort takes interleaved keys and values as it does separate
/// ones. On a device, records are the rows of an array, and `column` gives a member.
template <class Record, Element T>
auto field(std::span<Record> records, T std::remove_const_t<Record>::* member) {
  using Result = std::conditional_t<std::is_const_v<Record>, ConstView, View>;
  return Result{records.empty() ? nullptr : &(records.front().*member),
                dtype_of<T>,
                {std::ssize(records)},
                {sizeof(Record)}};
}

/// One column of a view of two axes.
template <std::derived_from<ConstView> Table>
Table column(const Table& table, std::int64_t index) {
  return {table.slice(1, index, 1).location(), table.dtype(), {table.shape()[0]}, table.strides()};
}

/// For each query, the number of `sorted` keys that are below it.
Event lower_bound(Queue& queue, const ConstView& sorted, const ConstView& queries,
                  const View& counts);
/// For each query, the number that are not above it.
Event upper_bound(Queue& queue, const ConstView& sorted, const ConstView& queries,
                  const View& counts);

/// `table` is 3 x N. For each key from 0 to N - 1 it gets both of those, and their difference.
Event bounds(Queue& queue, const ConstView& sorted, const View& table);

/// The index of the first key that is below the one before it, if any is. The view is on the host.
std::optional<std::int64_t> first_unsorted(const ConstView& keys);

/// These check a finished result against the reference. The inputs must still hold their values.
Verification verify_sort(const ConstView& keys, const ConstView& sorted,
                         const SortOptions& options = {});
Verification verify_sort(const ConstView& keys, const ConstView& values,
                         const ConstView& sorted_keys, const ConstView& sorted_values,
                         const SortOptions& options = {});
Verification verify_argsort(const ConstView& keys, const ConstView& indices,
                            const SortOptions& options = {});
Verification verify_lower_bound(const ConstView& sorted, const ConstView& queries,
                                const ConstView& counts);
Verification verify_upper_bound(const ConstView& sorted, const ConstView& queries,
                                const ConstView& counts);
Verification verify_bounds(const ConstView& sorted, const ConstView& table);

}  // namespace heddle
