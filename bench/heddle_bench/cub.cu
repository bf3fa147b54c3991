// CUB's sort and scan of u32. As with CUB itself, null for `scratch` asks only for its size.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

/// `input` and `output` hold `rows` of `count`: the keys, and perhaps their values. No rows make it
/// a scan.
extern "C" int run_cub(void* scratch, size_t* bytes, const unsigned* input, unsigned* output,
                       int count, int rows, cudaStream_t stream) {
  using Sort = cub::DeviceRadixSort;
  if (rows == 0)
    return cub::DeviceScan::ExclusiveSum(scratch, *bytes, input, output, count, stream);
  if (rows == 1) return Sort::SortKeys(scratch, *bytes, input, output, count, 0, 32, stream);
  return Sort::SortPairs(scratch, *bytes, input, output, input + count, output + count, count, 0,
                         32, stream);
}
