#include "cpu/sort_numbers.hpp"

#include <array>
#include <atomic>

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "cpu/sort_kernels.hpp"
#include "cpu/sort_records.hpp"

namespace heddle::cpu {
namespace {

template <class T>
void sort_alone(const T* keys, T* sorted, std::int64_t count, bool descending,
                bool streamed = false) {
  const SortKernels<T>& kernels = sort_kernels<T>();
  if (T* const made = count <= most_for_bins ? kernels.sort_by_bins(keys, count) : nullptr) {
    if (descending) kernels.swap_mirrored(made, made + count, count / 2);
    if (!streamed) return void(std::copy_n(made, count, sorted));
    stream_bytes(reinterpret_cast<std::byte*>(made), reinterpret_cast<std::byte*>(sorted),
                 count * sizeof(T));
    return finish_streaming();
  }
  if (keys != sorted) std::copy_n(keys, count, sorted);
  vqsort(sorted, count, descending);
}

/// Partitions `range` of the keys into `sorted`, and gives where the second side begins.
template <class T>
std::int64_t partition(const T* keys, T* sorted, Range range, T limit, bool descending,
                       std::int64_t threads) {
  std::array<std::int64_t, most_number_threads> fronts{};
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
void sort_together(const T* keys, T* sorted, std::int64_t count, bool descending,
                   std::int64_t threads) {
  std::array<T, 1024> sample;
  const std::int64_t taken = std::min(count / 64, std::ssize(sample));
  // Irregular steps, so that no period in the keys can mislead them.
  for (std::int64_t i = 0; i < taken; ++i) sample[i] = keys[count / taken * i + i * i % 61];
  sort_alone(sample.data(), sample.data(), taken, descending);

  std::array<std::int64_t, most_number_threads + 1> starts{};
  starts[threads] = count;
  for (std::int64_t i = 1; i < threads; ++i, keys = sorted) {
    starts[i] = partition(keys, sorted, {starts[i - 1], count}, sample[taken * i / threads],
                          descending, threads);
  }
  parallel_for(threads, [&](std::int64_t index) {
    const os::IeeeScope ieee;
    T* const own = sorted + starts[index];
    sort_alone(own, own, starts[index + 1] - starts[index], descending);
  });
}

template <class T>
bool holds_special(const T* keys, std::int64_t count, std::int64_t threads) {
  std::atomic<bool> special = false;
  parallel_for(std::is_floating_point_v<T> ? threads : 0, [&](std::int64_t index) {
    const Range own = Range{0, count}.part(index, threads);
    if (sort_kernels<T>().holds_special(keys + own.begin, own.count())) special = true;
  });
  return special;
}

}  // namespace

bool sort_numbers(const void* keys, void* sorted, DType dtype, std::int64_t count, bool descending,
                  std::int64_t threads, bool streamed) {
  const os::IeeeScope ieee;
  return visit_real(dtype, [&]<class T>(T) {
    if constexpr (sizeof(T) >= 4) {
      const T* const from = static_cast<const T*>(keys);
      T* const to = static_cast<T*>(sorted);
      if (holds_special(from, count, threads)) return false;
      threads == 1 ? sort_alone(from, to, count, descending, streamed)
                   : sort_together(from, to, count, descending, threads);
      return true;
    } else {
      return false;
    }
  });
}

}  // namespace heddle::cpu
