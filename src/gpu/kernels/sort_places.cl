// Turns the shares' counts into where each share's first key of each digit belongs. A group takes
// a bunch of shares.

KERNEL void run(BUFFERS, const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  AWAIT_EARLIER_KERNELS();
  if (!(passes_to_run(SURVEY(scratch), &a) >> a.pass & 1)) return;
  Offset all[DIGITS_A_THREAD] = {0};
  Offset earlier[DIGITS_A_THREAD] = {0};
  FOR_EACH_DIGIT(digit) {
    for (int bunch = 0; bunch < BUNCHES(a); ++bunch) {
      const u32 count = COARSE(scratch, a, a.pass)[bunch * DIGITS + digit];
      all[turn] += count;
      earlier[turn] += bunch < GROUP ? count : 0;
    }
  }
  sum_lower_digits(all, (LOCAL Offset*)quads);
  const int shares = (int)(a.groups - GROUP * BUNCH);
  FOR_EACH_DIGIT(digit) {
    GLOBAL Offset* column = SHARES(scratch, a) + GROUP * BUNCH * DIGITS + digit;
    u32 counts[BUNCH];
    UNROLL
    for (int i = 0; i < BUNCH; ++i) counts[i] = i < shares ? (u32)column[i * DIGITS] : 0;
    Offset place = all[turn] + earlier[turn];
    UNROLL
    for (int i = 0; i < BUNCH; ++i) {
      if (i < shares) column[i * DIGITS] = place;
      place += counts[i];
    }
  }
}
