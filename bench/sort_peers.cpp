// The C++ libraries that Heddle's sort is timed beside. They all sort in place.
#define CL_TARGET_OPENCL_VERSION 120
#include <hwy/contrib/sort/vqsort.h>

#include <boost/compute/algorithm/stable_sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <chrono>
#include <execution>
#include <string_view>

namespace {

using Clock = std::chrono::steady_clock;

/// Only the sorts are timed, and not the copies that undo them.
template <class Restore, class Sort>
double seconds_for(int calls, const Restore& restore, const Sort& sort) {
  std::chrono::duration<double> all{};
  for (int call = 0; call < calls; ++call) {
    restore();
    const auto start = Clock::now();
    sort();
    all += Clock::now() - start;
  }
  return all.count();
}

template <class T>
double time_on_host(std::string_view peer, const T* input, T* keys, std::int64_t count, int threads,
                    int calls) {
  static const hwy::Sorter sorter;
  T* const end = keys + count;
  return seconds_for(
      calls, [&] { std::copy_n(input, count, keys); },
      [&] {
        if (peer == "vqsort") sorter(keys, count, hwy::SortAscending{});
        if (peer == "Boost.Sort/spread") boost::sort::spreadsort::integer_sort(keys, end);
        if (peer == "Boost.Sort/block") boost::sort::block_indirect_sort(keys, end, threads);
        if (peer == "std::sort") std::sort(std::execution::par, keys, end);
        if (peer == "std::stable_sort") std::stable_sort(std::execution::par, keys, end);
      });
}

}  // namespace

extern "C" {

/// Seconds for `calls` sorts of unsigned numbers of `bytes` each.
double time_host_sort(const char* peer, const void* input, void* keys, std::int64_t count,
                      int bytes, int threads, int calls) {
  const auto timed = [&]<class T>(T* typed) {
    return time_on_host(peer, static_cast<const T*>(input), typed, count, threads, calls);
  };
  return bytes == 4 ? timed(static_cast<std::uint32_t*>(keys))
                    : timed(static_cast<std::uint64_t*>(keys));
}

/// The same on the default OpenCL device, or -1. `input` and `result` hold `rows` of `count`: the
/// keys, and perhaps their values.
double time_boost_compute(const std::uint32_t* input, std::uint32_t* result, std::int64_t count,
                          int rows, int calls) try {
  namespace compute = boost::compute;
  compute::command_queue& queue = compute::system::default_queue();
  const compute::vector<std::uint32_t> unsorted(input, input + rows * count, queue);
  compute::vector<std::uint32_t> keys(count, queue.get_context());
  compute::vector<std::uint32_t> values(count, queue.get_context());
  const double seconds = seconds_for(
      calls,
      [&] {
        compute::copy_n(unsorted.begin(), count, keys.begin(), queue);
        compute::copy_n(unsorted.end() - count, count, values.begin(), queue);
        queue.finish();
      },
      [&] {
        rows == 1 ? compute::stable_sort(keys.begin(), keys.end(), queue)
                  : compute::stable_sort_by_key(keys.begin(), keys.end(), values.begin(), queue);
        queue.finish();
      });
  compute::copy(keys.begin(), keys.end(), result, queue);
  if (rows == 2) compute::copy(values.begin(), values.end(), result + count, queue);
  return seconds;
} catch (const std::exception&) {
  return -1;
}
}
