// Prefix sums, a tile at a time through local memory, where each thread scans RUN neighbours. RUN
// is odd, which keeps the threads in different banks.
//
// With LOOKS_BACK each group takes one tile, and learns the sum before it from the groups that are
// under way. Otherwise a first launch sums each group's share, and no group waits for another.

#if FLOATING && BYTES == 8
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double Number;
#elif FLOATING
typedef float Number;
#elif BYTES == 8
typedef u64 Number;
#else
typedef u32 Number;
#endif

#if BYTES == 1
typedef u8 Stored;
#elif BYTES == 2
typedef u16 Stored;
#else
typedef Number Stored;
#endif

#define TILE (THREADS * RUN)
/// The threads' sums are added in rows of so many.
#define ROW (THREADS < 16 ? 1 : 16)

/// Mirrors ScanArguments in gpu/scan.cpp. `total_at` is negative if none is wanted.
typedef struct {
  Line in, out;
  i64 count, share, total_at;
  int inclusive, only_sums;
} Arguments;

/// For floats, with what its additions have lost, so that the error does not grow.
typedef struct {
  Number high;
#if FLOATING
  Number low;
#endif
} Carry;

FUNCTION Carry carry_of(Number value) {
  const Carry carry = {value};
  return carry;
}

FUNCTION Carry joined(Carry a, Carry b) {
  Carry sum = carry_of(a.high + b.high);
#if FLOATING
  // Knuth's two-sum. Folding the loss back in keeps it small.
  const Number taken = sum.high - a.high;
  const Number lost = a.low + b.low + ((a.high - (sum.high - taken)) + (b.high - taken));
  if (isfinite(sum.high + lost)) {
    const Number folded = sum.high + lost;
    sum.low = lost - (folded - sum.high);
    sum.high = folded;
  }
#endif
  return sum;
}

FUNCTION Number plus(Carry carry, Number value) {
#if FLOATING
  value += carry.low;
#endif
  return carry.high + value;
}

typedef struct {
  Carry carries[THREADS];
  Number rows[THREADS / ROW];
  Number tile[TILE];
} Shared;

/// The sum of all the threads' carries.
FUNCTION Carry of_group(Carry own, LOCAL Carry* carries) {
  carries[THREAD] = own;
  ROLLED
  for (int apart = THREADS / 2; apart > 0; apart /= 2) {
    BARRIER();
    if (THREAD < apart) carries[THREAD] = joined(carries[THREAD], carries[THREAD + apart]);
  }
  BARRIER();
  own = carries[0];
  BARRIER();
  return own;
}

#if LOOKS_BACK
FUNCTION Carry look_back(u8* notes, Carry own);
#endif

KERNEL void run(const GLOBAL u8* in, GLOBAL u8* out, GLOBAL u8* total, GLOBAL u8* scratch,
                const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  LOCAL Shared* shared = (LOCAL Shared*)quads;
  LOCAL Number* sums = (LOCAL Number*)shared->carries;
  LOCAL Number* own_run = shared->tile + THREAD * RUN;
  const i64 end = min((GROUP + 1) * a.share, a.count);
  Carry carry = carry_of(0);
  AWAIT_EARLIER_KERNELS();
  if (!LOOKS_BACK && !a.only_sums) {
    for (u32 other = THREAD; other < GROUP; other += THREADS)
      carry = joined(carry, ((GLOBAL Carry*)scratch)[other]);
    carry = of_group(carry, shared->carries);
  }

  for (i64 start = GROUP * a.share; start < end; start += TILE) {
    const int present = (int)min(end - start, (i64)TILE) - THREAD;
    Number held[RUN];
    UNROLL
    for (int i = 0; i < RUN; ++i)
      held[i] = i * THREADS < present
                    ? ELEMENT(Stored, in + a.in.offset, a.in.step, start + THREAD + i * THREADS)
                    : 0;
    if (AHEAD > 0 && DENSE && THREAD == 0 && start + (AHEAD + 1) * TILE <= a.count)
      PREFETCH(in + a.in.offset + (start + AHEAD * TILE) * BYTES, TILE * BYTES);
    Number sum = 0;
    if (!LOOKS_BACK && a.only_sums) {
      UNROLL
      for (int i = 0; i < RUN; ++i) sum += held[i];
      carry = joined(carry, carry_of(sum));
      continue;
    }
    UNROLL
    for (int i = 0; i < RUN; ++i) shared->tile[THREAD + i * THREADS] = held[i];
    BARRIER();
    UNROLL
    for (int i = 0; i < RUN; ++i) sum += own_run[i];
    sums[THREAD] = sum;
    BARRIER();
    Number before = 0;
    UNROLL
    for (int i = 0; i < ROW - 1; ++i) before += i < THREAD % ROW ? sums[THREAD / ROW * ROW + i] : 0;
    if (THREAD % ROW == ROW - 1) shared->rows[THREAD / ROW] = before + sum;
    BARRIER();
    Number all = 0;
    UNROLL
    for (int row = 0; row < THREADS / ROW; ++row) {
      if (row == THREAD / ROW) before += all;
      all += shared->rows[row];
    }
#if LOOKS_BACK
    if (THREAD < 32) shared->carries[THREAD] = look_back(scratch, carry_of(all));
#endif
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      const Number after = before + own_run[i];
      own_run[i] = a.inclusive ? after : before;
      before = after;
    }
    BARRIER();
    if (LOOKS_BACK) carry = shared->carries[0];
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      if (i * THREADS < present)
        ELEMENT(Stored, out + a.out.offset, a.out.step, start + THREAD + i * THREADS) =
            (Stored)plus(carry, shared->tile[THREAD + i * THREADS]);
    }
    carry = joined(carry, carry_of(all));
  }

  if (!LOOKS_BACK && a.only_sums) {
    carry = of_group(carry, shared->carries);
    if (THREAD == 0) ((GLOBAL Carry*)scratch)[GROUP] = carry;
  } else if (THREAD == 0 && end == a.count && a.total_at >= 0) {
    *(GLOBAL Stored*)(total + a.total_at) = (Stored)plus(carry, 0);
  }
}
