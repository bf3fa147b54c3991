// What the kernels for matrix products share.

/// Mirrors gpu::Operand. A line is a row of A or C, or a column of B. Steps are in bytes.
typedef struct {
  i64 offset, item_step, line_step, step;
  /// Whether Packs of its contiguous axis can be loaded whole.
  int packs;
  int conjugate;
} Operand;

/// Mirrors gpu::ProductArguments. Cut `s` takes `depth` of k from `s * depth` on, and goes to C
/// moved by `s * cut_step`.
typedef struct {
  Operand a, b, c;
  i64 batch, m, n, k;
  i64 cuts, depth, cut_step;
  /// Which threads share a dot; see gemm_dots.cl.
  int lane_bits, lanes_adjacent;
  /// Alpha and beta.
  Scalars scalars;
} Arguments;

FUNCTION bool reads_c(const Arguments* a) {
  return a->scalars.second[0] != 0 || a->scalars.second[PARTS - 1] != 0;
}

/// Turns a sum into alpha * sum + beta * old.
FUNCTION void scale(Real* sum, const Real* old, const Arguments* a) {
  Real result[PARTS] = {0};
  add_product(result, a->scalars.first, sum);
  if (reads_c(a)) add_product(result, a->scalars.second, old);
  UNROLL
  for (int p = 0; p < PARTS; ++p) sum[p] = result[p];
}

FUNCTION void store_element(GLOBAL u8* c, Real* sum, const Arguments* a) {
  Real old[PARTS];
  UNROLL
  for (int p = 0; p < PARTS; ++p) old[p] = reads_c(a) ? ((GLOBAL Real*)c)[p] : 0;
  scale(sum, old, a);
  UNROLL
  for (int p = 0; p < PARTS; ++p) ((GLOBAL Real*)c)[p] = sum[p];
}

FUNCTION void load_element(Real* value, const GLOBAL u8* at, bool exists) {
  UNROLL
  for (int p = 0; p < PARTS; ++p) value[p] = exists ? ((const GLOBAL Real*)at)[p] : 0;
}

/// Tiles are taken down bands of so many rows of them, so that those under way share their inputs.
#define BAND 12

FUNCTION void place_tile(u32 tile, u32 down, u32 across, u32* row, u32* column) {
  const u32 top = tile / across / BAND * BAND;
  const u32 height = min((u32)BAND, down - top);
  *row = top + (tile - top * across) % height;
  *column = (tile - top * across) / height;
}
