// What Heddle's own kernels add to the portable dialect, in OpenCL C 1.2.

#define ROLLED _Pragma("unroll 1")

/// The group's local memory, LOCAL_BYTES long.
#define DECLARE_LOCAL_QUADS(name) __local float4 name[LOCAL_BYTES / 16]
#define TEAM_BARRIER() BARRIER()
#define HIGHEST_BIT(v) (31 - clz((u32)(v)))
#define ASSUME_GLOBAL(address)
#define HOLD(word)
#define PREFETCH(first, bytes)
#define POPCOUNT(v) popcount((u32)(v))

#define AWAIT_EARLIER_KERNELS()
#define WARPS 0

#define FMA(a, b, c) fma(a, b, c)
#define ABS(v) fabs(v)
#define FLOAT_OF_BITS(v) as_float(v)
#define BITS_OF_FLOAT(v) as_uint(v)
/// The 32 bits from bit `shift` (0 to 31) of high:low.
#define FUNNEL(low, high, shift) ((u32)(upsample((u32)(high), (u32)(low)) >> (shift)))
/// One byte of `word` in place of the low byte of `into`, which is 0.
#define INSERT_BYTE(word, index, into) (((word) >> (8 * (index)) & 0xff) | (into))

/// Rounds half to even and saturates, with NaN as 0. Only the low 8 or 16 bits count.
FUNCTION u32 round_to_bytes(float value, int bytes) {
  const float positive = value > 0.0f ? value : 0.0f;
  // Adding 2^23 rounds, and leaves the whole number in the low bits.
  return as_uint(fmin(positive, bytes == 1 ? 255.0f : 65535.0f) + 8388608.0f);
}

/// The correctly rounded square roots of channel `c` of four pixels, in place.
FUNCTION void take_roots(float pixels[4][4], int c) {
  UNROLL
  for (int i = 0; i < 4; ++i) pixels[i][c] = sqrt(pixels[i][c]);
}
