// The fused filter kernel, part 4: one group takes one tile through every step of the pass.

KERNEL void run(const GLOBAL u8* RESTRICT input, GLOBAL u8* RESTRICT output,
                const Arguments arguments) {
  DECLARE_LOCAL_QUADS(local_quads);
  const Arguments* a = &arguments;
  const u32 across = (u32)a->tiles_across;
  const Corner tile = {(Coord)(GROUP % across) * TILE_WIDTH,
                       (Coord)a->first_row + (Coord)(GROUP / across) * TILE_HEIGHT};
  LOCAL i64* rows = (LOCAL i64*)(local_quads + ROWS_AT);
  find_rows(rows, a, tile.y - LOAD_TOP, LOAD_ROWS, LOAD_BORDER);
  AWAIT_EARLIER_KERNELS();
  BARRIER();
  load_tile(local_quads, input, rows, a, tile);
  STEPS
  if (STAGED) {
    BARRIER();
    store_staged(output, local_quads + STAGED_AT, a, tile);
  }
}
