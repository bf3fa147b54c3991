#include "cpu/sort_by_vqsort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <atomic>

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "cpu/sort_kernels.hpp"
#include "cpu/sort_records.hpp"

namespace heddle::cpu {
namespace {

template <class T>
void vqsort(T* keys, std::int64_t count, bool descending) {
  const auto& sorter = per_thread<hwy::Sorter>();
  descending ? sorter(keys, count, hwy::SortDescending{})
             : sorter(keys, count, hwy::SortAscending{});
}

template <class T>
bool sort_alone(const T* keys, T* sorted, std::int64_t count, bool descending) {
  if (sort_kernels<T>().holds_special(keys, count)) return false;
  if (keys != sorted) std::copy_n(keys, count, sorted);
  vqsort(sorted, count, descending);
  return true;
}

/// Partitions `range` of the keys into `sorted`, and gives where the second side begins.
template <class T>
std::int64_t partition(const T* keys, T* sorted, Range range, T limit, bool descending,
                       std::int64_t threads) {
  std::array<std::int64_t, most_vqsort_threads> fronts{};
  parallel_for(threads, [&](std::int64_t index) {
    const os::IeeeScope ieee;
    const Range own = range.part(index, threads);
    if (keys != sorted) std::copy_n(keys + own.begin, own.count(), sorted + own.begin);
    fronts[index] = sort_kernels<T>().partition(sorted + own.begin, own.count(), limit, descending);
  });
  std::int64_t boundary = range.begin + fronts[0];
  for (std::int64_t next = 1; next < threads; boundary += fronts[next++]) {
    const std::int64_t begin = range.part(next, threads).begin;
    const std::int64_t misplaced = std::min(fronts[next], begin - boundary);
    T* const early = sorted + begin + fronts[next] - misplaced;
    parallel_for(threads, [&](std::int64_t index) {
      const Range own = Range{0, misplaced}.part(index, threads);
      std::swap_ranges(early + own.begin, early + own.end, sorted + boundary + own.begin);
    });
  }
  return boundary;
}

template <class T>
bool sort_together(const T* keys, T* sorted, std::int64_t count, bool descending,
                   std::int64_t threads) {
  std::array<T, 1024> sample;
  const std::int64_t taken = std::min(count / 64, std::ssize(sample));
  // Irregular steps, so that no period in the keys can mislead them.
  for (std::int64_t i = 0; i < taken; ++i) sample[i] = keys[count / taken * i + i * i % 61];
  std::atomic<bool> special = !sort_alone(sample.data(), sample.data(), taken, descending);
  parallel_for(std::is_floating_point_v<T> ? threads : 0, [&](std::int64_t index) {
    const Range own = Range{0, count}.part(index, threads);
    if (sort_kernels<T>().holds_special(keys + own.begin, own.count())) special = true;
  });
  if (special) return false;

  std::array<std::int64_t, most_vqsort_threads + 1> starts{};
  starts[threads] = count;
  for (std::int64_t i = 1; i < threads; ++i, keys = sorted) {
    starts[i] = partition(keys, sorted, {starts[i - 1], count}, sample[taken * i / threads],
                          descending, threads);
  }
  parallel_for(threads, [&](std::int64_t index) {
    const os::IeeeScope ieee;
    vqsort(sorted + starts[index], starts[index + 1] - starts[index], descending);
  });
  return true;
}

}  // namespace

bool sort_by_vqsort(const void* keys, void* sorted, DType dtype, std::int64_t count,
                    bool descending, std::int64_t threads) {
  const os::IeeeScope ieee;
  return visit_real(dtype, [&]<class T>(T) {
    if constexpr (sizeof(T) >= 4) {
      const T* const from = static_cast<const T*>(keys);
      T* const to = static_cast<T*>(sorted);
      return threads == 1 ? sort_alone(from, to, count, descending)
                          : sort_together(from, to, count, descending, threads);
    } else {
      return false;
    }
  });
}

}  // namespace heddle::cpu
