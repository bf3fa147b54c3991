// Scales each row of A and column of B by a power of two, and splits it into high and low halves.

#define LANES (THREADS / BLOCK)

/// Eight elements of a line from `k` on, with zeros past `end`.
FUNCTION void load_chunk(float* values, const u8* line, i64 step, bool packs, i64 k, i64 end) {
  line += k * step;
  if (packs && k + 8 <= end) {
    unpack(values, ((const float4*)line)[0]);
    unpack(values + 4, ((const float4*)line)[1]);
    return;
  }
  UNROLL
  for (int i = 0; i < 8; ++i) values[i] = k + i < end ? *(const float*)(line + i * step) : 0.0f;
}

/// Rounds two values to half precision, and leaves what that lost.
FUNCTION u32 take_halves(float* values) {
  u32 pair;
  float taken[2];
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values[1]), "f"(values[0]));
  asm("{.reg .f16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high;}"
      : "=f"(taken[0]), "=f"(taken[1])
      : "r"(pair));
  values[0] -= taken[0];
  values[1] -= taken[1];
  return pair;
}

FUNCTION uint4 take_chunk(float* values) {
  return {take_halves(values), take_halves(values + 2), take_halves(values + 4),
          take_halves(values + 6)};
}

KERNEL void run(const u8* left, const u8* right, u8* scratch, const TensorArguments arguments) {
  struct Shared {
    u32 peaks[BLOCK];
    int counts[BLOCK];
    u32 bits[BLOCK];
    float squares[BLOCK][LANES + 1];
  };
  DECLARE_LOCAL_QUADS(quads);
  Shared& shared = *(Shared*)quads;
  const Arguments& a = arguments.product;
  const u32 left_groups = (a.m + TILE - 1) / TILE * (TILE / BLOCK);
  const bool is_left = GROUP < left_groups;
  const Operand from = is_left ? a.a : a.b;
  const Halves to = is_left ? arguments.a : arguments.b;
  const u32 block = is_left ? GROUP : GROUP - left_groups;
  const bool along_k = llabs(from.step) <= llabs(from.line_step);
  const int own = along_k ? THREAD / LANES : THREAD % BLOCK;
  const int lane = along_k ? THREAD % LANES : THREAD / BLOCK;
  const i64 line = (i64)block * BLOCK + own;
  const i64 end = line < (is_left ? a.m : a.n) ? a.k : 0;
  const u8* source = (is_left ? left : right) + from.offset + line * from.line_step;
  const bool packs = from.packs && from.step == 4;
  const int pieces = (a.k + PIECE - 1) / PIECE;
  const int chunks = pieces * (PIECE / 8);
  if (THREAD < BLOCK) shared.peaks[THREAD] = shared.counts[THREAD] = shared.bits[THREAD] = 0;
  BARRIER();
  AWAIT_EARLIER_KERNELS();

  // As integers, infinity and NaN lie above every number.
  u32 peak = 0;
  float values[RUN][8];
  int first = lane;
  for (;; first += RUN * LANES) {
    UNROLL
    for (int r = 0; r < RUN; ++r)
      load_chunk(values[r], source, from.step, packs, 8 * (i64)(first + r * LANES), end);
    UNROLL
    for (int i = 0; i < RUN * 8; ++i)
      peak = max(peak, __float_as_uint(values[i / 8][i % 8]) & 0x7fffffff);
    if (first + RUN * LANES >= chunks) break;
  }
  atomicMax(shared.peaks + own, peak);
  BARRIER();
  peak = shared.peaks[own];
  // The largest element comes to lie between 2^14 and 2^15.
  const int exponent = (int)(peak >> 23) - 127;
  const bool scalable = abs(exponent) <= 48;
  const int shift = scalable ? 14 - exponent : 0;
  const float factor = __uint_as_float((127 + shift) << 23);

  // Backwards, because the last elements are still in registers, and those before in the cache.
  u8* target = scratch + to.pieces + line / TILE * pieces * (2 * HALVES_BYTES) + line % TILE * 128;
  int count = 0;
  u32 bits = 0;
  float squares = 0;
  for (;;) {
    UNROLL
    for (int r = 0; r < RUN; ++r) {
      const int chunk = first + r * LANES;
      UNROLL
      for (int i = 0; i < 8; ++i) {
        values[r][i] *= factor;
        count += fabsf(values[r][i]) >= 64.0f;
        // Adding 2^15 lines up the bits of every element alike.
        bits |= __float_as_uint(fabsf(values[r][i]) + 32768.0f);
        squares = FMA(values[r][i], values[r][i], squares);
      }
      if (chunk >= chunks) continue;
      u8* at = target + (i64)(chunk / 8) * (2 * HALVES_BYTES) + ((chunk ^ own) & 7) * 16;
      *(uint4*)at = take_chunk(values[r]);
      *(uint4*)(at + HALVES_BYTES) = take_chunk(values[r]);
    }
    if ((first -= RUN * LANES) < 0) break;
    UNROLL
    for (int r = 0; r < RUN; ++r)
      load_chunk(values[r], source, from.step, packs, 8 * (i64)(first + r * LANES), end);
  }
  atomicAdd(shared.counts + own, count);
  atomicOr(shared.bits + own, bits);
  shared.squares[own][lane] = squares;
  BARRIER();
  if (lane == 0) {
    for (int other = 1; other < LANES; ++other) squares += shared.squares[own][other];
    ((LineFacts*)(scratch + to.facts))[line] = {__uint_as_float((127 - shift) << 23),
                                                peak == 0 ? 0.0f : (float)a.k / squares};
    if (!scalable) shared.counts[own] = peak == 0 ? (int)a.k : 0;
  }
  BARRIER();
  if (THREAD < 32) {
    const u32 used = shared.bits[THREAD % BLOCK] & 0x7fffff;
    const BlockFacts facts{__reduce_min_sync(~0u, shared.counts[THREAD % BLOCK]),
                           __reduce_min_sync(~0u, used == 0 ? 23 : 24 - __ffs(used))};
    if (THREAD == 0) ((BlockFacts*)(scratch + to.blocks))[block] = facts;
  }
}
