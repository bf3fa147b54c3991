// A sort of a few thousand elements, in two launches that fill the device. Each element finds its
// place by counting those that belong before it: first within its RUN, by comparing with each, and
// then, with MERGES, in the sorted runs by binary search. LANES threads share one element's count.

#define ELEMENTS (THREADS / LANES)

KERNEL void run(BUFFERS, const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  LOCAL Key* ranks = (LOCAL Key*)quads;
  LOCAL u32* places = (LOCAL u32*)(ranks + RUN);
  const Side from = MERGES ? SPARE : INPUT;
  const Side to = MERGES ? OUTPUT : SPARE;
  const int count = (int)a.count;
  const int lane = THREAD / ELEMENTS;
  const int own = min((int)GROUP * ELEMENTS + THREAD % ELEMENTS, count - 1);
  const int start = (int)GROUP * ELEMENTS / RUN * RUN;
  if (lane == 0) places[THREAD] = MERGES ? own - start : start;
  AWAIT_EARLIER_KERNELS();
  const Key key = KEY_AT(from, own);
  const Value value =
      VALUE_BYTES == 0 || lane > 0 ? 0 : (a.numbers && !MERGES ? own : VALUE_AT(from, own));
  const Key rank = rank_of(key, a.order);
  u32 before = 0;
#if MERGES
  BARRIER();
  for (int other = lane * RUN; other < count; other += LANES * RUN) {
    int passed = 0;
    for (int left = other == start ? 0 : min(RUN, count - other); left > 0; left >>= 1) {
      const Key theirs = rank_of(KEY_AT(from, other + passed + (left >> 1)), a.order);
      if (theirs < rank || (theirs == rank && other < start)) passed += left - (left >> 1);
    }
    before += passed;
  }
#else
  const int length = min(RUN, count - start);
  for (int i = THREAD; i < length; i += THREADS)
    ranks[i] = rank_of(KEY_AT(from, start + i), a.order);
  BARRIER();
  for (int i = lane; i < length; i += LANES)
    before += ranks[i] < rank || (ranks[i] == rank && start + i < own);
#endif
  ATOMIC_ADD(places + THREAD % ELEMENTS, before);
  BARRIER();
  if (lane > 0 || (int)GROUP * ELEMENTS + THREAD >= count) return;
  KEY_AT(to, places[THREAD]) = key;
  if (VALUE_BYTES > 0) VALUE_AT(to, places[THREAD]) = value;
}
