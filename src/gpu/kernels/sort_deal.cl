// Moves each group's tile to where its digits belong. The tile is first put in order in local
// memory, so that neighbouring threads write neighbouring elements. Neighbouring tiles are under
// way together, which lets the cache join the pieces of lines that they write.
//
// A team of 32 threads ranks 32 x RUN consecutive keys, 32 at a time, with counters of its own. RUN
// is odd, which spreads keys that count up over the banks.

#define TEAMS (THREADS / 32)
#define TILE (THREADS * RUN)

typedef struct {
  /// For each digit, its place in the output less its place in the tile.
  Offset shifts[DIGITS + 16];
  u16 counts[TEAMS][DIGITS];
  /// While keys are ranked, this holds the teams' masks.
  Key keys[THREADS * (RUN > 8 ? RUN : 8)];
  Value values[VALUE_BYTES > 0 ? TILE : 1];
} Shared;

/// How many of the team's keys so far have this digit. Threads find those with the same one by
/// votes, which take arithmetic, or through a mask, which takes local memory's time.
FUNCTION u32 rank_in_team(u32 digit, bool by_votes, LOCAL u16* counts, LOCAL u32* masks) {
  const u32 own = 1u << THREAD % 32;
  u32 peers = 0;
#if WARPS
  if (by_votes) {
    peers = threads_with_byte(digit);
  } else {
    // Atomics on one address take turns, so those like the first thread stay out of them.
    const bool is_common = digit == __shfl_sync(~0u, digit, 0);
    const u32 common = __ballot_sync(~0u, is_common);
    if (is_common) peers = common;
  }
#endif
  if (!by_votes) {
    if (peers == 0) ATOMIC_OR(masks + digit, own);
    TEAM_BARRIER();
    peers |= masks[digit];
  }
  const u32 rank = counts[digit] + POPCOUNT(peers & (own - 1));
  TEAM_BARRIER();
  // The last of the peers counts for all.
  if (peers <= (own | (own - 1))) {
    counts[digit] = (u16)(rank + 1);
    if (!by_votes) masks[digit] = 0;
  }
  TEAM_BARRIER();
  return rank;
}

#define FOR_EACH_HELD(i) \
  UNROLL                 \
  for (int i = 0; i < RUN; ++i)
#define FOR_EACH_TEAM(team) \
  UNROLL                    \
  for (int team = 0; team < TEAMS; ++team)
/// Places in the tile are held two to a register.
#define PLACE(i) (places[(i) / 2] >> (i) % 2 * 16 & 0xffff)
#define ADVANCE(i, by)                          \
  places[(i) / 2] += (u32)(by) << (i) % 2 * 16; \
  HOLD(places[(i) / 2])

FUNCTION void write_tile(LOCAL Shared* shared, Side to, int length, bool halves,
                         const Arguments* a) {
  FOR_EACH_HELD(i) {
    const int place = i * THREADS + THREAD;
    const Key key = shared->keys[place];
    const Offset target = shared->shifts[digit_of(key, a)] + place;
    const Value value = shared->values[VALUE_BYTES > 0 ? place : 0];
    if (i * THREADS >= length - THREAD) continue;
    if (halves) HALF_AT(to, target) = (Half)key;
    if (!halves) KEY_AT(to, target) = key;
    if (VALUE_BYTES > 0) VALUE_AT(to, target) = value;
  }
}

KERNEL void run(BUFFERS, const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  LOCAL Shared* shared = (LOCAL Shared*)quads;
  LOCAL u16* counts = shared->counts[THREAD / 32];
  LOCAL u32* masks = (LOCAL u32*)shared->keys + THREAD / 32 * DIGITS;
  AWAIT_EARLIER_KERNELS();
  const u32 survey = SURVEY(scratch);
  const u32 running = passes_to_run(survey, &a);
  if (!(running >> a.pass & 1)) return;
  const Side from = SOURCE(running, a);
  const Side to = WRITES_OUTPUT(running, a) ? OUTPUT : SPARE;
  ASSUME_GLOBAL(from.keys);
  ASSUME_GLOBAL(from.values);
  ASSUME_GLOBAL(to.keys);
  ASSUME_GLOBAL(to.values);
  const int own = THREAD / 32 * (32 * RUN) + THREAD % 32;
  const i64 first = (i64)GROUP * TILE + own;
  const int length = (int)min(a.count - (i64)GROUP * TILE, (i64)TILE);
  const bool loads = VALUE_BYTES > 0 && !(a.numbers && IS_FIRST(running, a));
  const bool halves = READS_HALVES(survey, running, a);

  Key held[RUN];
  load_keys(held, from, first, 32, length - own, (Key)a.padding, halves, scratch);
  Offset targets[DIGITS_A_THREAD] = {0};
#if LOOKS_BACK
  if (GROUP == 0) targets[0] = first_place(scratch, a, shared->shifts);
#else
  FOR_EACH_DIGIT(digit) {
    targets[turn] = SHARES(scratch, a)[GROUP / (u32)(a.share / TILE) * DIGITS + digit] +
                    TILES(u32, scratch, a)[(i64)GROUP * DIGITS + digit];
  }
#endif
  UNROLL
  for (int i = 0; i < DIGITS; i += 32) masks[i + THREAD % 32] = counts[i + THREAD % 32] = 0;
  TEAM_BARRIER();
  // A group that has its unit to itself leaves memory idle while it ranks.
  if (AHEAD > 0 && DENSE && THREAD == 0 && ((i64)GROUP + AHEAD + 1) * TILE <= a.count) {
    const int tile_bytes = TILE * KEY_BYTES >> halves;
    PREFETCH(from.keys + ((i64)GROUP + AHEAD) * tile_bytes, tile_bytes);
    if (loads) PREFETCH(&VALUE_AT(from, first), TILE * VALUE_BYTES);
  }
  u32 places[(RUN + 1) / 2] = {0};
  FOR_EACH_HELD(i) {
    // The two ways take turns, so that both kinds of unit are busy.
    ADVANCE(i, rank_in_team(digit_of(held[i], &a), WARPS && i % 2 == 1, counts, masks));
  }
  BARRIER();

  Offset totals[DIGITS_A_THREAD] = {0};
  Offset starts[DIGITS_A_THREAD] = {0};
  FOR_EACH_DIGIT(digit) {
    FOR_EACH_TEAM(team) totals[turn] += shared->counts[team][digit];
    starts[turn] = totals[turn];
#if LOOKS_BACK
    if (GROUP > 0) announce(notes_of(scratch, a, running), totals[0]);
#endif
  }
  sum_lower_digits(starts, shared->shifts);
  FOR_EACH_DIGIT(digit) {
    u32 place = (u32)starts[turn];
    FOR_EACH_TEAM(team) {
      const u32 count = shared->counts[team][digit];
      shared->counts[team][digit] = (u16)place;
      place += count;
    }
  }
  BARRIER();

  // Each value takes its key's register, and arrives during the look-back.
  Value carried[RUN];
  FOR_EACH_HELD(i) { ADVANCE(i, counts[digit_of(held[i], &a)]); }
  FOR_EACH_HELD(i) {
    shared->keys[PLACE(i)] = held[i];
    carried[i] =
        loads && 32 * i < length - own ? VALUE_AT(from, first + 32 * i) : (Value)(first + 32 * i);
  }
  FOR_EACH_DIGIT(digit) {
#if LOOKS_BACK
    targets[0] = look_back(notes_of(scratch, a, running), targets[0], totals[0]);
#endif
    shared->shifts[digit] = targets[turn] - starts[turn];
  }
  if (VALUE_BYTES > 0) FOR_EACH_HELD(i) shared->values[PLACE(i)] = carried[i];
  BARRIER();

  if (WRITES_HALVES(survey, running, a)) {
    write_tile(shared, to, length, true, &a);
  } else {
    write_tile(shared, to, length, false, &a);
  }
}
