// Element-wise arithmetic. Each thread takes RUN elements, THREADS apart.

/// Mirrors MapArguments in gpu/vector.cpp. Offsets and steps are in bytes.
typedef struct {
  i64 count;
  i64 x_offset, x_step, y_offset, y_step, out_offset, out_step;
  /// The result is x * y, or else first[0] * x + y.
  i64 multiplies;
  Scalars scalars;
} Arguments;

KERNEL void run(const GLOBAL u8* x, const GLOBAL u8* y, GLOBAL u8* out, const Arguments a) {
  const i64 first = (i64)GROUP * (RUN * THREADS) + THREAD;
  const int present = (int)min(a.count - first, (i64)(RUN * THREADS));
  x += a.x_offset + first * a.x_step;
  y += a.y_offset + first * a.y_step;
  out += a.out_offset + first * a.out_step;
  Real xs[RUN];
  Real ys[RUN];
  AWAIT_EARLIER_KERNELS();
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    xs[i] = i * THREADS < present ? REAL_AT(x, i * THREADS * STEP(a.x_step)) : 0;
    ys[i] = i * THREADS < present ? REAL_AT(y, i * THREADS * STEP(a.y_step)) : 0;
  }
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    const Real result = a.multiplies ? xs[i] * ys[i] : fma(a.scalars.first[0], xs[i], ys[i]);
    if (i * THREADS < present) REAL_AT(out, i * THREADS * STEP(a.out_step)) = result;
  }
}
