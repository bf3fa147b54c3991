// Counts the digits in each group's share. The first launch also surveys the keys.

#define COUNTED (LOOKS_BACK ? KEY_BYTES : 1)
#define TILE (THREADS * RUN)
#define FIRST_BYTE(a) (LOOKS_BACK ? 0 : (a).pass)

/// Counts the first `length` that a thread holds. A byte that does not vary takes one addition.
FUNCTION void count_keys(LOCAL u32* counts, const Key* held, int length, Key varying,
                         const Arguments* a) {
  UNROLL
  for (int byte = 0; byte < COUNTED; ++byte) {
    const int shift = 8 * (FIRST_BYTE(*a) + byte);
    LOCAL u32* table = counts + byte * DIGITS * COPIES + THREAD % COPIES;
#define COUNTER(key) (table + (u32)(rank_of(key, a->order) >> shift) % DIGITS * COPIES)
    if ((varying >> shift & 255) == 0) {
      ATOMIC_ADD(COUNTER(held[0]), (u32)length);
      continue;
    }
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      if (i < length) ATOMIC_ADD(COUNTER(held[i]), 1u);
    }
  }
}

KERNEL void run(BUFFERS, const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  // Each counter has COPIES, so that fewer threads meet in one bank.
  LOCAL u32* counts = (LOCAL u32*)quads;
  LOCAL u32* survey = counts + COUNTED * DIGITS * COPIES;
  for (int i = THREAD; i <= COUNTED * DIGITS * COPIES; i += THREADS) counts[i] = 0;
  AWAIT_EARLIER_KERNELS();
  const bool surveys = IS_FIRST(a.passes, a);
  const u32 known = surveys ? 0 : SURVEY(scratch);
  const u32 running = surveys ? a.passes : passes_to_run(known, &a);
  if (!(running >> a.pass & 1)) return;
  BARRIER();

  const Side from = SOURCE(running, a);
  const bool halves = !LOOKS_BACK && READS_HALVES(known, running, a);
  const Key first_key = KEY_AT(from, 0);
  const Key model = rank_of(first_key, a.order);
  Key varying = 0;
  Key varying_bits = 0;
  bool ascends = surveys;
  const i64 end = min((GROUP + 1) * a.share, a.count);
  for (i64 start = GROUP * a.share; start < end; start += TILE) {
    const int present = (int)(end - start) - THREAD;
    Key held[RUN];
    load_keys(held, from, start + THREAD, THREADS, present, first_key, halves, scratch);
    if (ascends) {
      UNROLL
      for (int i = 0; i < RUN; ++i) {
        if (i * THREADS + 1 < present || (i * THREADS < present && end < a.count))
          ascends &= rank_of(held[i], a.order) <=
                     rank_of(KEY_AT(from, start + THREAD + i * THREADS + 1), a.order);
      }
    }
#if !LOOKS_BACK
    BARRIER();
    FOR_EACH_DIGIT(digit) TILES(u32, scratch, a)[start / TILE * DIGITS + digit] = counts[digit];
    BARRIER();
#endif
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      varying |= rank_of(held[i], a.order) ^ model;
      varying_bits |= held[i] ^ first_key;
    }
    const int own = (present + THREADS - 1) / THREADS;
    // A constant spares each atomic a branch.
    if (own >= RUN) {
      count_keys(counts, held, RUN, varying, &a);
    } else if (own > 0) {
      count_keys(counts, held, own, varying, &a);
    }
  }
  u32 found = (ascends ? 0 : UNSORTED) | (varying_bits == (Half)varying_bits ? 0 : WIDE);
  UNROLL
  for (int i = 0; i < KEY_BYTES; ++i) found |= (varying >> (8 * i) & 255) != 0 ? 1 << i : 0;
  if (surveys) ATOMIC_OR(survey, found);
  BARRIER();
  if (surveys && THREAD == 0) ATOMIC_OR(&SURVEY(scratch), *survey);
  if (surveys && THREAD == 0 && GROUP == 0) UPPER_HALF(scratch) = first_key - (Half)first_key;
  for (int i = THREAD; i < COUNTED * DIGITS; i += THREADS) {
    u32 sum = 0;
    UNROLL
    for (int copy = 0; copy < COPIES; ++copy) sum += counts[i * COPIES + (copy + i / 2) % COPIES];
    if (!LOOKS_BACK) SHARES(scratch, a)[GROUP * DIGITS + i] = sum;
    ATOMIC_ADD(COARSE(scratch, a, FIRST_BYTE(a) + i / DIGITS) + GROUP / BUNCH * DIGITS + i % DIGITS,
               sum);
  }
}
