// A binary search for each query, or two for each bucket. Value is the type of the results.

#define LOWER 0
#define UPPER 1
#define BUCKETS 2

/// Mirrors SearchArguments in gpu/search.cpp.
typedef struct {
  KeyOrder order;
  Line sorted, queries, out;
  i64 size, count, row_step;
} Arguments;

FUNCTION Key key_of_bucket(i64 bucket) {
  if (!FLOATING || bucket == 0) return (Key)bucket;
  // By hand, so that it needs no f64. The number is exact in its type.
  const int fraction_bits = KEY_BYTES == 4 ? 23 : 52;
  int exponent = 0;
  while (bucket >> exponent > 1) ++exponent;
  return ((Key)((KEY_BYTES == 4 ? 126 : 1022) + exponent) << fraction_bits) +
         ((Key)bucket << (fraction_bits - exponent));
}

KERNEL void run(const GLOBAL u8* sorted, const GLOBAL u8* queries, GLOBAL u8* out,
                const Arguments a) {
  const i64 index = (i64)GROUP * THREADS + THREAD;
  AWAIT_EARLIER_KERNELS();
  if (index >= a.count) return;
  sorted += a.sorted.offset;
  const Key wanted =
      rank_of(KIND == BUCKETS ? key_of_bucket(index)
                              : ELEMENT(Key, queries + a.queries.offset, a.queries.step, index),
              a.order);
  i64 lower = 0;
  i64 upper = 0;
  for (i64 left = a.size; left > 0; left >>= 1) {
    const i64 middle = left >> 1;
    if (KIND != UPPER &&
        rank_of(ELEMENT(Key, sorted, a.sorted.step, lower + middle), a.order) < wanted)
      lower += left - middle;
    if (KIND != LOWER &&
        rank_of(ELEMENT(Key, sorted, a.sorted.step, upper + middle), a.order) <= wanted)
      upper += left - middle;
  }
  out += a.out.offset;
  ELEMENT(Value, out, a.out.step, index) = (Value)(KIND == UPPER ? upper : lower);
  if (KIND != BUCKETS) return;
  ELEMENT(Value, out + a.row_step, a.out.step, index) = (Value)upper;
  ELEMENT(Value, out + 2 * a.row_step, a.out.step, index) = (Value)(upper - lower);
}
