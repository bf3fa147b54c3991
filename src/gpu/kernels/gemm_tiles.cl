// A product in tiles. THREADS_DOWN x THREADS_ACROSS threads each keep PACKS_DOWN x PACKS_ACROSS
// squares of PACK x PACK sums, while DEPTH of k at a time passes through local memory. The next
// DEPTH is on its way into registers meanwhile.
//
// A_ALONG_K and B_ALONG_K say which axis of each is the more contiguous. With MARKED it makes only
// the tiles that `marks` names, and sums each 64 terms apart. That keeps it as accurate as cuBLAS
// where that cuts k.

#define TILE_ROWS (THREADS_DOWN * PACKS_DOWN * PACK)
#define TILE_COLUMNS (THREADS_ACROSS * PACKS_ACROSS * PACK)
#define A_LOADS (TILE_ROWS * DEPTH / PACK / THREADS)
#define B_LOADS (TILE_COLUMNS * DEPTH / PACK / THREADS)
/// In Packs. The odd one spreads a transposing store over the banks.
#define PITCH(lines) ((lines) / PACK + 1)
#define STAGE_PACKS (DEPTH * (PITCH(TILE_ROWS) + PITCH(TILE_COLUMNS)))

/// Where this thread's `i`th Pack starts in a block of `lines` x DEPTH.
#define PACKS_IN_A_RUN(lines, along_k) (((along_k) ? DEPTH : (lines)) / PACK)
#define INNER(lines, along_k) (THREAD % PACKS_IN_A_RUN(lines, along_k) * PACK)
#define OUTER(lines, along_k, i) \
  (THREAD / PACKS_IN_A_RUN(lines, along_k) + (i) * (THREADS / PACKS_IN_A_RUN(lines, along_k)))

/// `first` is the thread's first Pack. What lies past `lines_left` or `k_left` counts as 0.
FUNCTION void fetch(Real held[][PACK_REALS], int loads, const GLOBAL u8* first, const Operand* from,
                    int lines, bool along_k, int lines_left, int k_left) {
  const i64 apart =
      (along_k ? from->line_step : from->step) * (THREADS / PACKS_IN_A_RUN(lines, along_k));
  if (from->packs && lines_left == lines && k_left == DEPTH) {
    UNROLL
    for (int i = 0; i < loads; ++i) unpack(held[i], *(const GLOBAL Pack*)(first + i * apart));
    return;
  }
  UNROLL
  for (int i = 0; i < loads; ++i) {
    UNROLL
    for (int e = 0; e < PACK; ++e) {
      const bool exists = OUTER(lines, along_k, i) < (along_k ? lines_left : k_left) &&
                          INNER(lines, along_k) + e < (along_k ? k_left : lines_left);
      load_element(held[i] + e * PARTS,
                   first + i * apart + e * (along_k ? from->step : from->line_step), exists);
    }
  }
}

FUNCTION void deposit(LOCAL Pack* block, Real held[][PACK_REALS], int loads, const Operand* from,
                      int lines, bool along_k) {
  UNROLL
  for (int i = 0; i < loads; ++i) {
    UNROLL
    for (int r = 0; r < PACK_REALS; ++r) {
      if (r % PARTS == 1 && from->conjugate) held[i][r] = -held[i][r];
      LOCAL Real* row = (LOCAL Real*)(block + (INNER(lines, true) + r / PARTS) * PITCH(lines));
      if (along_k) row[OUTER(lines, true, i) * PARTS + r % PARTS] = held[i][r];
    }
    if (!along_k)
      block[OUTER(lines, false, i) * PITCH(lines) + INNER(lines, false) / PACK] = packed(held[i]);
  }
}

FUNCTION const GLOBAL u8* first_pack(const GLOBAL u8* data, const Operand* from, i64 item, i64 line,
                                     i64 k, int lines, bool along_k) {
  line += along_k ? OUTER(lines, true, 0) : INNER(lines, false);
  k += along_k ? INNER(lines, true) : OUTER(lines, false, 0);
  return data + from->offset + item * from->item_step + line * from->line_step + k * from->step;
}

FUNCTION void multiply(Real sums[][PACKS_ACROSS * PACK_REALS], const LOCAL Pack* lefts,
                       const LOCAL Pack* rights) {
  UNROLL
  for (int k = 0; k < DEPTH; ++k) {
    Real xs[PACKS_DOWN * PACK_REALS];
    Real ys[PACKS_ACROSS * PACK_REALS];
    UNROLL
    for (int i = 0; i < PACKS_DOWN; ++i)
      unpack(xs + i * PACK_REALS, lefts[k * PITCH(TILE_ROWS) + i * THREADS_DOWN]);
    UNROLL
    for (int j = 0; j < PACKS_ACROSS; ++j)
      unpack(ys + j * PACK_REALS, rights[k * PITCH(TILE_COLUMNS) + j * THREADS_ACROSS]);
    UNROLL
    for (int i = 0; i < PACKS_DOWN * PACK; ++i) {
      UNROLL
      for (int j = 0; j < PACKS_ACROSS * PACK; ++j)
        add_product(sums[i] + j * PARTS, xs + i * PARTS, ys + j * PARTS);
    }
  }
}

FUNCTION void store_pack(GLOBAL u8* c, Real* sums, int columns_left, const Arguments* a) {
  const bool whole = a->c.packs && columns_left >= PACK;
  Real old[PACK_REALS] = {0};
  if (whole && reads_c(a)) unpack(old, *(GLOBAL Pack*)c);
  UNROLL
  for (int e = 0; e < PACK; ++e) {
    if (whole) scale(sums + e * PARTS, old + e * PARTS, a);
    if (!whole && e < columns_left) store_element(c + e * a->c.step, sums + e * PARTS, a);
  }
  if (whole) *(GLOBAL Pack*)c = packed(sums);
}

KERNEL void run(const GLOBAL u8* RESTRICT left, const GLOBAL u8* RESTRICT right,
                GLOBAL u8* RESTRICT c,
#if MARKED
                const GLOBAL u8* marks,
#endif
                const Arguments a) {
  DECLARE_LOCAL_QUADS(quads);
  const u32 down = (u32)((a.m + TILE_ROWS - 1) / TILE_ROWS);
  const u32 across = (u32)((a.n + TILE_COLUMNS - 1) / TILE_COLUMNS);
  const i64 cut = GROUP / (down * across) % (u32)a.cuts;
  const i64 item = GROUP / (down * across) / (u32)a.cuts;
  u32 tile_row, tile_column;
  place_tile(GROUP % (down * across), down, across, &tile_row, &tile_column);
  const i64 top = (i64)tile_row * TILE_ROWS;
  const i64 side = (i64)tile_column * TILE_COLUMNS;
  const int rows = (int)min(a.m - top, (i64)TILE_ROWS);
  const int columns = (int)min(a.n - side, (i64)TILE_COLUMNS);
  left = first_pack(left, &a.a, item, top, cut * a.depth, TILE_ROWS, A_ALONG_K);
  right = first_pack(right, &a.b, item, side, cut * a.depth, TILE_COLUMNS, B_ALONG_K);
  // Each 32 threads make a patch of 4 x 8, whose reads of local memory are mostly the same.
  const int x = THREAD % 8 + THREAD / 32 % (THREADS_ACROSS / 8) * 8;
  const int y = THREAD / 8 % 4 + THREAD / (4 * THREADS_ACROSS) * 4;
  AWAIT_EARLIER_KERNELS();
#if MARKED
  if (!marks[GROUP]) return;
#endif

  Real sums[PACKS_DOWN * PACK][PACKS_ACROSS * PACK_REALS] = {{0}};
  Real totals[PACKS_DOWN * PACK][PACKS_ACROSS * PACK_REALS] = {{0}};
  int unsummed = 0;
  Real held_a[A_LOADS][PACK_REALS];
  Real held_b[B_LOADS][PACK_REALS];
  i64 k_left = min(a.depth, a.k - cut * a.depth);
  fetch(held_a, A_LOADS, left, &a.a, TILE_ROWS, A_ALONG_K, rows, (int)min(k_left, (i64)DEPTH));
  fetch(held_b, B_LOADS, right, &a.b, TILE_COLUMNS, B_ALONG_K, columns,
        (int)min(k_left, (i64)DEPTH));
  for (int stage = 0; k_left > 0; stage = STAGE_PACKS - stage) {
    LOCAL Pack* lefts = (LOCAL Pack*)quads + stage;
    LOCAL Pack* rights = lefts + DEPTH * PITCH(TILE_ROWS);
    deposit(lefts, held_a, A_LOADS, &a.a, TILE_ROWS, A_ALONG_K);
    deposit(rights, held_b, B_LOADS, &a.b, TILE_COLUMNS, B_ALONG_K);
    BARRIER();
    k_left -= DEPTH;
    left += DEPTH * a.a.step;
    right += DEPTH * a.b.step;
    fetch(held_a, A_LOADS, left, &a.a, TILE_ROWS, A_ALONG_K, rows, (int)min(k_left, (i64)DEPTH));
    fetch(held_b, B_LOADS, right, &a.b, TILE_COLUMNS, B_ALONG_K, columns,
          (int)min(k_left, (i64)DEPTH));
    multiply(sums, lefts + y, rights + x);
    if (!MARKED || (++unsummed % (64 / DEPTH) != 0 && k_left > 0)) continue;
    UNROLL
    for (int i = 0; i < PACKS_DOWN * PACK; ++i) {
      UNROLL
      for (int j = 0; j < PACKS_ACROSS * PACK_REALS; ++j) {
        totals[i][j] += sums[i][j];
        sums[i][j] = 0;
      }
    }
  }

  c += a.c.offset + cut * a.cut_step + item * a.c.item_step + top * a.c.line_step + side * a.c.step;
  UNROLL
  for (int i = 0; i < PACKS_DOWN * PACK; ++i) {
    const int row = (i / PACK * THREADS_DOWN + y) * PACK + i % PACK;
    UNROLL
    for (int j = 0; j < PACKS_ACROSS; ++j) {
      const int column = (j * THREADS_ACROSS + x) * PACK;
      if (row < rows)
        store_pack(c + row * a.c.line_step + column * a.c.step,
                   (MARKED ? totals[i] : sums[i]) + j * PACK_REALS, columns - column, &a);
    }
  }
}
