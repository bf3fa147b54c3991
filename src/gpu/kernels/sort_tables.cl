// The tables through which a tile learns where its digits belong. Each row has a number for each
// digit.
//
// With LOOKS_BACK one count serves all passes, and a tile asks the tiles before it. Otherwise no
// group waits for another: each pass counts every tile, and then sums the shares' counts.

#if LONG_OFFSETS
typedef u64 Offset;
#else
typedef u32 Offset;
#endif

/// So many groups add their counts into one row of the coarse table, which starts as zeros.
#define BUNCH 32
#define BUNCHES(a) (((int)(a).groups + BUNCH - 1) / BUNCH)
#define COARSE(scratch, a, pass) ((GLOBAL u32*)(scratch) + DIGITS * (1 + (pass) * BUNCHES(a)))
/// A row for each share: its counts, and later its first places.
#define SHARES(scratch, a) ((GLOBAL Offset*)((scratch) + (a).shares_at))
/// A row for each tile: the counts before it in its share, or the look-back's notes.
#define TILES(Type, scratch, a) ((GLOBAL Type*)((scratch) + (a).tiles_at))

#define DIGITS_A_THREAD ((DIGITS + THREADS - 1) / THREADS)
#define FOR_EACH_DIGIT(digit)                                                  \
  for (int turn = 0, digit = THREAD; turn < DIGITS_A_THREAD && digit < DIGITS; \
       ++turn, digit += THREADS)

/// Turns the count for each of this thread's digits into the sum over all lower digits. `room`
/// holds DIGITS + 16.
FUNCTION void sum_lower_digits(Offset* counts, LOCAL Offset* room) {
  LOCAL Offset* parts = room + DIGITS;
#if WARPS
  Offset sum = 0;
  if (THREAD < DIGITS) {
    sum = sum_in_team(counts[0]);
    if (THREAD % 32 == 31) parts[THREAD / 32] = sum;
  }
  BARRIER();
  if (THREAD < DIGITS) {
    const Offset teams = sum_in_team(THREAD % 32 < THREAD / 32 ? parts[THREAD % 32] : 0);
    counts[0] = __shfl_sync(~0u, teams, 31) + sum - counts[0];
  }
#else
  FOR_EACH_DIGIT(digit) room[digit] = counts[turn];
  BARRIER();
  if (THREAD < 16) {
    Offset sum = 0;
    UNROLL
    for (int i = 0; i < 16; ++i) {
      const Offset count = room[THREAD * 16 + i];
      room[THREAD * 16 + i] = sum;
      sum += count;
    }
    parts[THREAD] = sum;
  }
  BARRIER();
  FOR_EACH_DIGIT(digit) {
    counts[turn] = room[digit];
    UNROLL
    for (int i = 0; i < 15; ++i) counts[turn] += i < digit / 16 ? parts[i] : 0;
  }
#endif
}
