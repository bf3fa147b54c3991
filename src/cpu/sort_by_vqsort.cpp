#include "cpu/sort_by_vqsort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <atomic>
#include <limits>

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

template <class T>
bool sort_together(const T* keys, T* sorted, std::int64_t count, bool descending,
                   std::int64_t threads) {
  const SortKernels<T>& kernels = sort_kernels<T>();
  std::array<T, 1024> sample;
  const std::int64_t taken = std::min(count / 64, std::ssize(sample));
  // Irregular steps, so that no period in the keys can mislead them.
  for (std::int64_t i = 0; i < taken; ++i) sample[i] = keys[count / taken * i + i * i % 61];
  if (!sort_alone(sample.data(), sample.data(), taken, false)) return false;
  std::array<T, most_vqsort_threads> lows{std::numeric_limits<T>::lowest()};
  for (std::int64_t i = 1; i < threads; ++i) lows[i] = sample[taken * i / threads];

  std::array<std::atomic<std::int64_t>, most_vqsort_threads + 1> starts{};
  std::atomic<bool> special = false;
  starts[threads] = count;
  parallel_for(threads, [&](std::int64_t index) {
    const os::IeeeScope ieee;
    const Range own = Range{0, count}.part(index, threads);
    if (kernels.holds_special(keys + own.begin, own.count())) special = true;
    for (std::int64_t i = 1; i < threads; ++i)
      starts[i] += kernels.count_below(keys + own.begin, own.count(), lows[i]);
  });
  if (special) return false;
  parallel_for(threads, [&](std::int64_t index) {
    const os::IeeeScope ieee;
    const Range own{starts[index], starts[index + 1]};
    T* const target = sorted + (descending ? count - own.end : own.begin);
    kernels.take(keys, count, lows[index], index + 1 < threads ? &lows[index + 1] : nullptr,
                 target);
    vqsort(target, own.count(), descending);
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
