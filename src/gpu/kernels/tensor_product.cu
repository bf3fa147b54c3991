// Multiplies the halves. One warp fetches pieces, and two groups of four warps each make half of a
// tile, so that one has the tensor cores while the other adds up. Tensor cores truncate as they
// add, so each piece starts from zero, takes its small terms first, and is then added in f32.
//
// A tile that this would make less accurately than SGEMM is marked instead, and left untouched.

#define WORKERS 256
#define STAGE_BYTES (4 * HALVES_BYTES)

struct Shared {
  u64 filled[STAGES];
  u64 emptied[STAGES];
  /// Of a tile's rows, then its columns. One tile's are written while the last one's are read.
  LineFacts lines[2][2 * TILE];
  float scores[WORKERS / 32];
};

/// Counts the pieces that pass through the stages.
struct Turn {
  int stage = 0;
  u32 parity = 0;

  __device__ void advance() {
    if (++stage < STAGES) return;
    stage = 0;
    parity ^= 1;
  }
};

FUNCTION void workers_barrier() { asm volatile("bar.sync 1, %0;" ::"n"(WORKERS) : "memory"); }

FUNCTION BlockFacts facts_of_tile(const u8* scratch, const Halves& halves, u32 tile) {
  const BlockFacts own = ((
      const BlockFacts*)(scratch + halves.blocks))[tile * (TILE / BLOCK) + THREAD % (TILE / BLOCK)];
  return {__reduce_min_sync(~0u, own.large), __reduce_min_sync(~0u, own.bits)};
}

/// Where a thread's sum `i` lies from its first.
#define DOWN(i) ((i) / 2 % 2 * 8)
#define ACROSS(i) ((i) / 4 * 8 + (i) % 2)

/// Which of a thread's sums stand for all in `cancels`.
#define SAMPLES 4
#define SAMPLE(s) (18 * (s) + (s) % 2)

/// SGEMM's error grows with its partial sums, and the halves' with the terms. So where the sums
/// cancel far below what chance would leave, SGEMM is the more accurate.
FUNCTION bool cancels(const float* energies, int pieces, const LineFacts* rows,
                      const LineFacts* columns, float* scores) {
  const float least = 48.0f;
  float score = 0;
  UNROLL
  for (int s = 0; s < SAMPLES; ++s) {
    const float weight = rows[DOWN(SAMPLE(s))].y * columns[ACROSS(SAMPLE(s))].y;
    if (weight > 0) score += energies[s] * weight / pieces - least;
  }
  UNROLL
  for (int apart = 16; apart > 0; apart /= 2) score += __shfl_xor_sync(~0u, score, apart);
  if (THREAD % 32 == 0) scores[THREAD / 32] = score;
  workers_barrier();
  // The few samples of a sliver of a tile prove nothing.
  score = 16 * least;
  UNROLL
  for (int warp = 0; warp < WORKERS / 32; ++warp) score += scores[warp];
  return score < 0;
}

/// `old` is room for as many values as `totals`.
FUNCTION void store(u8* c, float* totals, float* old, i64 row, i64 column, const Arguments& a) {
  c += a.c.offset + row * a.c.line_step + column * a.c.step;
  if (!a.c.packs || row + 8 >= a.m || column + TILE - 7 >= a.n) {
    UNROLL
    for (int i = 0; i < 64; ++i) {
      if (row + DOWN(i) < a.m && column + ACROSS(i) < a.n)
        store_element(c + DOWN(i) * a.c.line_step + ACROSS(i) * a.c.step, totals + i, &a);
    }
    return;
  }
  const auto pair = [&](int i) -> float2& {
    return *(float2*)(c + DOWN(i) * a.c.line_step + ACROSS(i) * 4);
  };
  UNROLL
  for (int i = 0; i < 64; i += 2) {
    const float2 before = reads_c(&a) ? pair(i) : float2{};
    old[i] = before.x;
    old[i + 1] = before.y;
  }
  UNROLL
  for (int i = 0; i < 64; i += 2) {
    scale(totals + i, old + i, &a);
    scale(totals + i + 1, old + i + 1, &a);
    pair(i) = {totals[i], totals[i + 1]};
  }
}

KERNEL void run(u8* scratch, u8* RESTRICT c, const TensorArguments arguments) {
  DECLARE_LOCAL_QUADS(quads);
  Shared& shared = *(Shared*)quads;
  const u32 stages = (shared_address(&shared + 1) + 1023) & ~1023u;
  const Arguments& a = arguments.product;
  const u32 down = (a.m + TILE - 1) / TILE;
  const u32 across = (a.n + TILE - 1) / TILE;
  const int pieces = (a.k + PIECE - 1) / PIECE;
  // The shuffle tells the compiler that a warp's threads agree on this.
  const int warp = __shfl_sync(~0u, THREAD / 32, 0);
  if (THREAD < STAGES) {
    set_up_barrier(shared.filled + THREAD, 1);
    set_up_barrier(shared.emptied + THREAD, WORKERS / 32);
  }
  BARRIER();
  AWAIT_EARLIER_KERNELS();

  Turn turn;
  int judged = 0;
  for (u32 tile = GROUP; tile < down * across; tile += gridDim.x) {
    u32 tile_row, tile_column;
    place_tile(tile, down, across, &tile_row, &tile_column);
    const BlockFacts of_rows = facts_of_tile(scratch, arguments.a, tile_row);
    const BlockFacts of_columns = facts_of_tile(scratch, arguments.b, tile_column);
    // Elements far below their line's largest lose bits. That cannot show if a quarter of the terms
    // of each sum have two large factors, which these counts guarantee.
    if (4 * ((i64)of_rows.large + of_columns.large) < 5 * a.k) {
      if (THREAD == 0) scratch[tile] = true;
      continue;
    }
    if (warp == WORKERS / 32) {
      for (int piece = 0; piece < pieces && THREAD == WORKERS; ++piece, turn.advance()) {
        await(shared.emptied + turn.stage, turn.parity ^ 1);
        u64* filled = shared.filled + turn.stage;
        expect(filled, STAGE_BYTES);
        const u32 stage = stages + turn.stage * STAGE_BYTES;
        const int bytes = STAGE_BYTES / 2;
        start_copy(stage, scratch + arguments.a.pieces + ((i64)tile_row * pieces + piece) * bytes,
                   bytes, filled);
        start_copy(stage + bytes,
                   scratch + arguments.b.pieces + ((i64)tile_column * pieces + piece) * bytes,
                   bytes, filled);
      }
      __syncwarp();
      continue;
    }

    LineFacts* lines = shared.lines[judged ^= 1];
    const i64 own_facts = THREAD < TILE ? arguments.a.facts : arguments.b.facts;
    const LineFacts own =
        ((const LineFacts*)(scratch +
                            own_facts))[(THREAD < TILE ? tile_row : tile_column) * (i64)TILE +
                                        THREAD % TILE];
    float totals[64] = {};
    float sums[64];
    float energies[SAMPLES] = {};
    for (int piece = 0; piece < pieces; ++piece, turn.advance()) {
      const u64 left =
          descriptor(stages + turn.stage * STAGE_BYTES + warp / 4 * (HALVES_BYTES / 2));
      const u64 right = descriptor(stages + turn.stage * STAGE_BYTES + 2 * HALVES_BYTES);
      await(shared.filled + turn.stage, turn.parity);
      begin_products(sums);
      UNROLL
      for (int i = 0; i < 12; ++i) {
        // Low by high, high by low, then high by high.
        const int along = i % 4 * 2;
        const int low = HALVES_BYTES / 16;
        start_product(sums, left + (i / 4 == 0) * low + along, right + (i / 4 == 1) * low + along,
                      i > 0);
      }
      finish_products(sums);
      if (THREAD % 32 == 0) arrive(shared.emptied + turn.stage);
      UNROLL
      for (int i = 0; i < 64; ++i) totals[i] += sums[i];
      UNROLL
      for (int s = 0; s < SAMPLES; ++s)
        energies[s] = FMA(totals[SAMPLE(s)], totals[SAMPLE(s)], energies[s]);
    }

    lines[THREAD] = own;
    workers_barrier();
    const int row = warp * 16 + THREAD % 32 / 4;
    const int column = THREAD % 4 * 2;
    const bool refused =
        cancels(energies, pieces, lines + row, lines + TILE + column, shared.scores);
    if (THREAD == 0) scratch[tile] = refused;
    if (refused) continue;
    // Truncation shrinks a sum by this much on average, unless its terms are too short to lose
    // bits.
    const float shrinkage = of_rows.bits + of_columns.bits > 22 ? 1.75e-7f : 0.0f;
    UNROLL
    for (int i = 0; i < 64; ++i) {
      totals[i] = FMA(totals[i], shrinkage, totals[i]) * lines[row + DOWN(i)].x *
                  lines[TILE + column + ACROSS(i)].x;
    }
    store(c, totals, sums, (i64)tile_row * TILE + row, (i64)tile_column * TILE + column, a);
  }
}
