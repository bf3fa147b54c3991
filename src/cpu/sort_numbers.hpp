// Sorting keys as the numbers they are. This is not stable, so it serves only keys without values
// whose equals have the same bits.
#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include "cpu/per_thread.hpp"
#include "heddle/dtype.hpp"

namespace heddle::cpu {

/// Each thread's range of keys takes a pass over them, which pays only for a few.
inline constexpr std::int64_t most_number_threads = 4;

template <class T>
void vqsort(T* keys, std::int64_t count, bool descending) {
  const auto& sorter = per_thread<hwy::Sorter>();
  descending ? sorter(keys, count, hwy::SortDescending{})
             : sorter(keys, count, hwy::SortAscending{});
}

/// By bins if they are evenly spread, else by vqsort. `sorted` may be `keys`. False, with nothing
/// written, if the keys hold NaN, -0, or infinity, which Highway 1.0 swaps for its padding.
bool sort_numbers(const void* keys, void* sorted, DType dtype, std::int64_t count, bool descending,
                  std::int64_t threads, bool streamed = false);

}  // namespace heddle::cpu
