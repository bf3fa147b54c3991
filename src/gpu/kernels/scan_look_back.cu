// Merrill and Garland's decoupled look-back. It relies on CUDA starting groups in the order of
// their numbers, as CUB does; OpenCL promises nothing of the kind.

#define WORDS (sizeof(Carry) / 4)

/// A note holds a tile's own sum, and later that of all tiles up to it. Each 32 bits of it travel
/// with the state, so that no fence is needed. The notes start as zeros.
enum State : u32 { pending, own_sum, whole_sum };

union Words {
  Carry carry;
  u32 words[WORDS];
};

FUNCTION void write_note(u8* notes, Carry carry, State state) {
  const Words content{carry};
  if (THREAD != 0) return;
  UNROLL
  for (int i = 0; i < WORDS; ++i)
    ((volatile u64*)notes)[(i64)GROUP * WORDS + i] = (u64)state << 32 | content.words[i];
}

FUNCTION State read_note(const u8* notes, i64 tile, Words& content) {
  u32 states = 0;
  UNROLL
  for (int i = 0; i < WORDS; ++i) {
    const u64 word = ((const volatile u64*)notes)[tile * WORDS + i];
    content.words[i] = (u32)word;
    states |= 1u << (word >> 32);
  }
  return states == 1 << own_sum ? own_sum : (states == 1 << whole_sum ? whole_sum : pending);
}

/// The first warp gives this tile's sum, and gets that of all tiles before it.
FUNCTION Carry look_back(u8* notes, Carry own) {
  write_note(notes, own, own_sum);
  Words sum{carry_of(0)};
  u32 whole = 0;
  for (i64 tile = (i64)GROUP - 1 - THREAD; whole == 0; tile -= 32) {
    Words content{carry_of(0)};
    State state = tile < 0 ? whole_sum : pending;
    while (state == pending) state = read_note(notes, tile, content);
    whole = __ballot_sync(~0u, state == whole_sum);
    // Nothing counts beyond the nearest whole sum.
    if ((whole & ((1u << THREAD) - 1)) == 0) sum.carry = joined(sum.carry, content.carry);
  }
  UNROLL
  for (int apart = 16; apart > 0; apart /= 2) {
    Words other;
    UNROLL
    for (int i = 0; i < WORDS; ++i) other.words[i] = __shfl_xor_sync(~0u, sum.words[i], apart);
    sum.carry = joined(sum.carry, other.carry);
  }
  write_note(notes, joined(sum.carry, own), whole_sum);
  return sum.carry;
}
