// A product whose elements are each one dot, for vectors, few columns and small matrices. There is
// nothing to reuse, so 2^lane_bits threads simply share each dot.
//
// With JOINS it adds up the cuts of an earlier launch instead: they are A, and of B only
// `line_step` counts, as the step from one of A's columns to the next.

/// Adds RUN terms, of which the first `present` exist. They are all requested before one is used.
FUNCTION void add_run(Real* sum, const GLOBAL u8* left, i64 left_step, const GLOBAL u8* right,
                      i64 right_step, int present, const Arguments* a) {
  Real xs[RUN][PARTS];
  Real ys[RUN][PARTS];
  UNROLL
  for (int i = 0; i < RUN; ++i, left += left_step, right += right_step) {
    load_element(xs[i], left, i < present);
    load_element(ys[i], right, i < present && !JOINS);
  }
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    if (PARTS == 2 && a->a.conjugate) xs[i][PARTS - 1] = -xs[i][PARTS - 1];
    if (PARTS == 2 && a->b.conjugate) ys[i][PARTS - 1] = -ys[i][PARTS - 1];
    if (JOINS) ys[i][0] = 1;
    add_product(sum, xs[i], ys[i]);
  }
}

KERNEL void run(const GLOBAL u8* RESTRICT left, const GLOBAL u8* RESTRICT right,
                GLOBAL u8* RESTRICT c, const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  LOCAL Real* shared = (LOCAL Real*)quads;
  const int lanes = 1 << a.lane_bits;
  const int dots = THREADS >> a.lane_bits;
  const int lane = a.lanes_adjacent ? THREAD & (lanes - 1) : THREAD / dots;
  const i64 dot = (i64)(GROUP / (u32)a.cuts) * dots +
                  (a.lanes_adjacent ? THREAD >> a.lane_bits : THREAD & (dots - 1));
  const i64 cut = GROUP % (u32)a.cuts;
  // Division of 64 bits would take longer than a small dot.
  const bool narrow = a.batch * a.m * a.n < 0x7fffffff;
  const i64 line = narrow ? (u32)dot / (u32)a.n : dot / a.n;
  const i64 item = narrow ? (u32)line / (u32)a.m : line / a.m;
  const i64 row = line - item * a.m;
  const i64 column = dot - line * a.n;

  const i64 first = cut * a.depth + lane;
  i64 count =
      item < a.batch ? (min(a.k, (cut + 1) * a.depth) - first + lanes - 1) >> a.lane_bits : 0;
  left += a.a.offset + item * a.a.item_step + row * a.a.line_step + first * a.a.step +
          (JOINS ? column * a.b.line_step : 0);
  right += a.b.offset + item * a.b.item_step + column * a.b.line_step + first * a.b.step;
  const i64 left_step = a.a.step * lanes;
  const i64 right_step = a.b.step * lanes;
  Real sum[PARTS] = {0};
  AWAIT_EARLIER_KERNELS();
  ROLLED
  for (; count >= RUN; count -= RUN, left += RUN * left_step, right += RUN * right_step)
    add_run(sum, left, left_step, right, right_step, RUN, &a);
  if (count > 0) add_run(sum, left, left_step, right, right_step, (int)count, &a);

  const int lane_distance = a.lanes_adjacent ? 1 : dots;
  for (int apart = lanes / 2; apart > 0; apart /= 2) {
    UNROLL
    for (int p = 0; p < PARTS; ++p) {
      if (lane >= apart && lane < 2 * apart) shared[p * THREADS + THREAD] = sum[p];
    }
    BARRIER();
    UNROLL
    for (int p = 0; p < PARTS; ++p) {
      if (lane < apart) sum[p] += shared[p * THREADS + THREAD + apart * lane_distance];
    }
  }
  if (lane == 0 && item < a.batch) {
    store_element(c + a.c.offset + cut * a.cut_step + item * a.c.item_step + row * a.c.line_step +
                      column * a.c.step,
                  sum, &a);
  }
}
