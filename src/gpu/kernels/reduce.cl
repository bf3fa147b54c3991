// A reduction, in one launch of one group, or in a second that joins what the first one's groups
// left. A thread sums RUN terms plainly, and adds such sums with compensation.

#define DOT 0
#define SUM 1
#define MIN 2
#define MAX 3
#define NORM 4
#define IS_EXTREME (KIND == MIN || KIND == MAX)

/// A norm sums its squares three times, as they are and scaled both ways, and picks one at the end.
#define SUMS (KIND == NORM ? 3 : 1)

/// Mirrors ReduceArguments in gpu/vector.cpp. Offsets and steps are in bytes.
typedef struct {
  i64 count;
  i64 x_offset, x_step, y_offset, y_step, out_offset;
  i64 groups;
  /// Whether x holds the Totals of an earlier launch.
  i64 joins;
  /// NormRange's `scale` and `least`.
  Scalars scalars;
} Arguments;

/// An extreme is kept in high[0], negated if it is a maximum.
typedef struct {
  Real high[SUMS];
  Real low[SUMS];
} Total;

/// NaN wins, and -0 is below +0.
FUNCTION Real least(Real a, Real b) { return a < b || a != a || (a == b && signbit(a)) ? a : b; }

FUNCTION Total nothing() {
  Total total;
  UNROLL
  for (int s = 0; s < SUMS; ++s) {
    total.high[s] = IS_EXTREME ? FLOAT_OF_BITS(0x7f800000) : 0.0f;
    total.low[s] = 0;
  }
  return total;
}

FUNCTION Total joined(Total a, Total b) {
  UNROLL
  for (int s = 0; s < SUMS; ++s) {
    // Knuth's two-sum.
    const Real sum = a.high[s] + b.high[s];
    const Real taken = sum - a.high[s];
    a.low[s] += b.low[s] + ((a.high[s] - (sum - taken)) + (b.high[s] - taken));
    a.high[s] = IS_EXTREME ? least(a.high[s], b.high[s]) : sum;
  }
  return a;
}

FUNCTION Real value_of(Total total, int s) {
  return IS_EXTREME || !isfinite(total.high[s]) ? total.high[s] : total.high[s] + total.low[s];
}

FUNCTION Total of_run(const GLOBAL u8* x, const GLOBAL u8* y, const Arguments* a, i64 left) {
  const int present = (int)min(left, (i64)(RUN * THREADS));
  Real xs[RUN];
  Real ys[RUN];
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    const bool exists = i * THREADS < present;
    xs[i] = exists ? REAL_AT(x, i * THREADS * STEP(a->x_step)) : (IS_EXTREME ? xs[0] : 0);
    ys[i] = exists && KIND == DOT ? REAL_AT(y, i * THREADS * STEP(a->y_step)) : 0;
  }
  const Real up = a->scalars.first[0];
  const Real factors[3] = {1, 1 / up, up};
  Total run = nothing();
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    if (IS_EXTREME) run.high[0] = least(run.high[0], KIND == MAX ? -xs[i] : xs[i]);
    if (KIND == SUM) run.high[0] += xs[i];
    if (KIND == DOT) run.high[0] = fma(xs[i], ys[i], run.high[0]);
    UNROLL
    for (int s = 0; KIND == NORM && s < SUMS; ++s)
      run.high[s] = fma(xs[i] * factors[s], xs[i] * factors[s], run.high[s]);
  }
  return run;
}

FUNCTION Real result_of(Total total, const Arguments* a) {
  const Real value = value_of(total, 0);
  if (KIND != NORM) return KIND == MAX ? -value : value;
  if (isinf(value)) return sqrt(value_of(total, 1 % SUMS)) * a->scalars.first[0];
  if (value < a->scalars.second[0]) return sqrt(value_of(total, 2 % SUMS)) / a->scalars.first[0];
  return sqrt(value);
}

KERNEL void run(const GLOBAL u8* x, const GLOBAL u8* y, GLOBAL u8* out, const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  LOCAL Total* totals = (LOCAL Total*)quads;
  Total total = nothing();
  AWAIT_EARLIER_KERNELS();
  if (a.joins) {
    for (int i = THREAD; i < a.count; i += THREADS)
      total = joined(total, ((const GLOBAL Total*)x)[i]);
  } else {
    for (i64 at = (i64)GROUP * (RUN * THREADS) + THREAD; at < a.count;
         at += a.groups * (RUN * THREADS)) {
      total = joined(total, of_run(x + a.x_offset + at * a.x_step, y + a.y_offset + at * a.y_step,
                                   &a, a.count - at));
    }
  }
  ROLLED
  for (int apart = THREADS / 2; apart > 0; apart /= 2) {
    if (THREAD >= apart && THREAD < 2 * apart) totals[THREAD] = total;
    BARRIER();
    if (THREAD < apart) total = joined(total, totals[THREAD + apart]);
  }
  if (THREAD == 0 && a.groups > 1) ((GLOBAL Total*)out)[GROUP] = total;
  if (THREAD == 0 && a.groups == 1) REAL_AT(out, a.out_offset) = result_of(total, &a);
}
