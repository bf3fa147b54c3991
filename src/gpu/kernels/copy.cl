// Copies between strided layouts of RANK axes, or fills one if FILL. The host defines Piece as the
// widest type that the layouts allow, and Index as u32 or u64.

/// Mirrors gpu::CopyArguments. Axes run from the innermost out; offsets and strides are in bytes.
typedef struct {
  i64 count;
  i64 extents[5];
  i64 source_offset;
  i64 source_strides[5];
  i64 target_offset;
  i64 target_strides[5];
  u32 pattern[4];
} Arguments;

KERNEL void run(const GLOBAL u8* source, GLOBAL u8* target, const Arguments a) {
  union {
    u32 words[4];
    Piece pieces[16 / sizeof(Piece)];
  } pattern = {{a.pattern[0], a.pattern[1], a.pattern[2], a.pattern[3]}};
  Piece pieces[PIECES_PER_THREAD];
  i64 targets[PIECES_PER_THREAD];
  const Index first = (Index)GROUP * (PIECES_PER_THREAD * THREADS) + THREAD;
  AWAIT_EARLIER_KERNELS();
  UNROLL
  for (int i = 0; i < PIECES_PER_THREAD; ++i) {
    Index rest = first + i * THREADS;
    if (rest >= (Index)a.count) continue;
    i64 from = a.source_offset;
    targets[i] = a.target_offset;
    UNROLL
    for (int axis = 0; axis < RANK; ++axis) {
      const Index along = axis == RANK - 1 ? rest : rest % (Index)a.extents[axis];
      rest /= (Index)a.extents[axis];
      from += (i64)along * a.source_strides[axis];
      targets[i] += (i64)along * a.target_strides[axis];
    }
    pieces[i] = FILL ? pattern.pieces[(first + i * THREADS) % PIECES_PER_ELEMENT]
                     : *(const GLOBAL Piece*)(source + from);
  }
  UNROLL
  for (int i = 0; i < PIECES_PER_THREAD; ++i) {
    if (first + i * THREADS < (Index)a.count) *(GLOBAL Piece*)(target + targets[i]) = pieces[i];
  }
}
