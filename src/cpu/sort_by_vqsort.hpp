// Highway's vectorised quicksort. It is not stable, so it serves only keys without values whose
// equals have the same bits.
#pragma once

#include "heddle/dtype.hpp"

namespace heddle::cpu {

/// Each thread's range of keys takes a pass over them, which pays only for a few.
inline constexpr std::int64_t most_vqsort_threads = 4;

/// `sorted` may be `keys`. False, with nothing written, if the keys hold NaN,
/// -0, or infinity, which Highway 1.0 swaps for its padding.
bool sort_by_vqsort(const void* keys, void* sorted, DType dtype, std::int64_t count,
                    bool descending, std::int64_t threads);

}  // namespace heddle::cpu
