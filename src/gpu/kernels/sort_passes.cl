// Which passes of a radix sort run, and where each reads and writes. The host launches a pass for
// every byte of the key. The first count finds the bytes that vary, and the other passes then
// return at once, so nothing waits for the host.

#define DIGITS 256

/// The scratch buffer starts with this, zeroed.
#define SURVEY(scratch) (*(GLOBAL u32*)(scratch))
/// It has a bit for each byte that varies, and this one if a key is below the one before it.
#define UNSORTED 256u
/// And this one unless the upper half of every key is UPPER_HALF.
#define WIDE 512u
#define UPPER_HALF(scratch) ((GLOBAL Key*)(scratch))[1]

#if KEY_BYTES == 8
typedef u32 Half;
#else
typedef u16 Half;
#endif

/// A pass on a byte that does not vary is a copy. One is needed if nothing else would reach the
/// output, or if the first pass would write what it reads.
FUNCTION u32 passes_to_run(u32 survey, const Arguments* a) {
  const u32 varying = survey % UNSORTED;
  // Sorted keys stay as they are in a pass on their highest varying byte.
  if (!(survey & UNSORTED) && varying != 0 && a->in_place != SOME_IN_PLACE)
    return a->in_place ? 0 : 1u << HIGHEST_BIT(varying);
  const u32 idle = a->passes & ~varying;
  if (varying == 0 && a->in_place == SOME_IN_PLACE) return a->passes;
  const bool needs_copy = a->in_place ? POPCOUNT(varying) % 2 == 1 : varying == 0;
  return needs_copy ? varying | (idle & (0 - idle)) : varying;
}

#define IS_FIRST(running, a) (((running) & ((1u << (a).pass) - 1)) == 0)
#define WRITES_OUTPUT(running, a) (POPCOUNT((running) >> (a).pass) % 2 == 1)
#define SOURCE(running, a) \
  (IS_FIRST(running, a) ? INPUT : (WRITES_OUTPUT(running, a) ? SPARE : OUTPUT))

/// Keys that are not WIDE lie in the spare line as their lower halves, which spares memory traffic.
#define READS_HALVES(survey, running, a) \
  (!((survey) & WIDE) && !IS_FIRST(running, a) && WRITES_OUTPUT(running, a))
#define WRITES_HALVES(survey, running, a) (!((survey) & WIDE) && !WRITES_OUTPUT(running, a))
#define HALF_AT(side, i) ((GLOBAL Half*)(side).keys)[i]

/// Gives a thread RUN keys that lie `step` apart, and `padding` for those `present` or more away.
FUNCTION void load_keys(Key* held, Side from, i64 first, int step, int present, Key padding,
                        bool halves, GLOBAL u8* scratch) {
  if (halves) {
    const Key upper = UPPER_HALF(scratch);
    UNROLL
    for (int i = 0; i < RUN; ++i)
      held[i] = step * i < present ? HALF_AT(from, first + step * i) : 0;
    UNROLL
    for (int i = 0; i < RUN; ++i) held[i] = step * i < present ? held[i] | upper : padding;
  } else {
    UNROLL
    for (int i = 0; i < RUN; ++i)
      held[i] = step * i < present ? KEY_AT(from, first + step * i) : padding;
  }
}

FUNCTION u32 digit_of(Key key, const Arguments* a) {
  return (u32)(rank_of(key, a->order) >> (8 * a->pass)) & (DIGITS - 1);
}
