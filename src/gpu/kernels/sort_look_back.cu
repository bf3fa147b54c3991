// Adinets and Merrill's Onesweep: a thread for each digit looks back as in scan_look_back.cu.

/// A note is a tile's count of a digit, and later the place after the tile's last of it. Passes
/// mark their notes by turns, so that the table is zeroed only once.
#define WHOLE ((Offset)1 << (8 * sizeof(Offset) - 2))
#define TURN (2 * WHOLE)
/// Notes read together, because a read takes as long as several tiles take to start.
#define AT_ONCE 2

struct Notes {
  volatile Offset* own;
  Offset turn;
};

FUNCTION Notes notes_of(u8* scratch, const Arguments& a, u32 running) {
  return {TILES(Offset, scratch, a) + (i64)GROUP * DIGITS + THREAD,
          POPCOUNT(running << (31 - a.pass)) % 2 * TURN};
}

/// Where the first of all keys with this thread's digit belongs.
FUNCTION Offset first_place(u8* scratch, const Arguments& a, Offset* room) {
  Offset all = 0;
  for (int bunch = 0; THREAD < DIGITS && bunch < BUNCHES(a); ++bunch)
    all += COARSE(scratch, a, a.pass)[bunch * DIGITS + THREAD];
  sum_lower_digits(&all, room);
  return all;
}

FUNCTION void announce(Notes notes, Offset count) { *notes.own = notes.turn | count; }

/// Where this tile's first key with this thread's digit belongs.
FUNCTION Offset look_back(Notes notes, Offset place, Offset count) {
  bool done = GROUP == 0;
  for (int left = GROUP; !done;) {
    Offset seen[AT_ONCE];
    const volatile Offset* latest = notes.own - (i64)(GROUP - left + 1) * DIGITS;
    UNROLL
    for (int i = 0; i < AT_ONCE; ++i) seen[i] = i < left ? latest[-i * DIGITS] ^ notes.turn : TURN;
    bool usable = true;
    UNROLL
    for (int i = 0; i < AT_ONCE; ++i) {
      usable = usable && !done && seen[i] < TURN;
      if (!usable) continue;
      place += seen[i] % WHOLE;
      done = seen[i] >= WHOLE;
      --left;
    }
  }
  *notes.own = notes.turn | WHOLE | (place + count);
  return place;
}
