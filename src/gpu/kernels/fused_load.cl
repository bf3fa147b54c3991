// The fused filter kernel, part 1: a tile and its halo go to local memory, one f32 plane a channel.
//
// A thread moves a quad of four pixels at a time. IN_ALIGN is the alignment of every quad in bytes,
// or 0 if the samples of a row are not adjacent. The loaded region starts LOAD_LEFT columns and
// LOAD_TOP rows before the tile. Pitches and plane sizes count quads.

/// The tile's first pixel.
typedef struct {
  Coord x;
  Coord y;
} Corner;

#define IN_WORDS (IN_CHANNELS * IN_BYTES)
#define LOAD_ITEMS (LOAD_QUADS * LOAD_ROWS)
/// Quads that a thread requests before it waits for the first: about 32 words, in equal batches.
#define LOAD_ROUNDS CEIL_DIV(LOAD_ITEMS, THREADS)
#define LOAD_BATCH CEIL_DIV(LOAD_ROUNDS, CEIL_DIV(LOAD_ROUNDS, 36 / (IN_WORDS + 1)))

FUNCTION void request_quad(u32* words, const GLOBAL u8* at) {
  if (IN_ALIGN == 16) {
    UNROLL
    for (int i = 0; i < IN_WORDS / 4; ++i) {
      const uint4 part = ((const GLOBAL uint4*)at)[i];
      words[4 * i] = part.x;
      words[4 * i + 1] = part.y;
      words[4 * i + 2] = part.z;
      words[4 * i + 3] = part.w;
    }
  } else if (IN_ALIGN == 8) {
    UNROLL
    for (int i = 0; i < IN_WORDS / 2; ++i) {
      const uint2 part = ((const GLOBAL uint2*)at)[i];
      words[2 * i] = part.x;
      words[2 * i + 1] = part.y;
    }
  } else {
    // An unaligned quad is read as the words that cover it, and shifted once they have arrived.
    const u32 skew = IN_ALIGN == 4 ? 0 : (u32)(size_t)at & 3;
    UNROLL
    for (int i = 0; i < IN_WORDS + (IN_ALIGN < 4); ++i)
      words[i] = ((const GLOBAL u32*)(at - skew))[i];
    words[IN_WORDS + 1] = 8 * skew;
  }
}

FUNCTION float sample_of_quad(const u32* words, int index) {
  const int at = index * IN_BYTES / 4;
  const u32 word = IN_ALIGN < 4 ? FUNNEL(words[at], words[at + 1], words[IN_WORDS + 1]) : words[at];
  if (IN_BYTES == 1) return FLOAT_OF_BITS(INSERT_BYTE(word, index % 4, WHOLE_BITS)) - WHOLE;
  if (IN_BYTES == 2) return float_of_small(word >> (index % 2 * 16) & 0xffff);
  return FLOAT_OF_BITS(word);
}

FUNCTION void place_quad(LOCAL float4* at, const u32* words, bool zero, const Arguments* a) {
  float pixels[4][4];
  UNROLL
  for (int x = 0; x < 4; ++x) {
    UNROLL
    for (int c = 0; c < IN_CHANNELS; ++c) pixels[x][c] = sample_of_quad(words, x * IN_CHANNELS + c);
    LOAD_POINT_STEPS(pixels[x]);
  }
  UNROLL
  for (int c = 0; c < LOAD_CHANNELS; ++c) {
    write_quad(at + c * LOAD_PLANE, pixels[0][c], pixels[1][c], pixels[2][c], pixels[3][c]);
    if (zero) write_quad(at + c * LOAD_PLANE, 0.0f, 0.0f, 0.0f, 0.0f);
  }
}

/// Loads the quads [first, first + count) of each row.
FUNCTION void load_quads(LOCAL float4* planes, const GLOBAL u8* start, const LOCAL i64* rows,
                         const Arguments* a, u32 first, u32 count) {
  ROLLED
  for (u32 batch = THREAD; batch < LOAD_ITEMS; batch += LOAD_BATCH * THREADS) {
    u32 words[LOAD_BATCH][IN_WORDS + 2];
    bool wanted[LOAD_BATCH];
    bool zero[LOAD_BATCH];
    UNROLL
    for (int i = 0; i < LOAD_BATCH; ++i) {
      const u32 item = batch + i * THREADS;
      const u32 quad = item % LOAD_QUADS;
      wanted[i] = item < LOAD_ITEMS && quad - first < count;
      const i64 row = rows[item < LOAD_ITEMS ? item / LOAD_QUADS : 0];
      zero[i] = LOAD_BORDER == BORDER_ZERO && row == ZERO_ROW;
      if (wanted[i])
        request_quad(words[i], start + (zero[i] ? a->in.offset : row) + quad * 4 * IN_WORDS);
    }
    UNROLL
    for (int i = 0; i < LOAD_BATCH; ++i) {
      const u32 item = batch + i * THREADS;
      const u32 cell = item + item / LOAD_QUADS * (LOAD_PITCH - LOAD_QUADS);
      if (wanted[i]) place_quad(planes + cell, words[i], zero[i], a);
    }
  }
}

/// Loads the columns [0, left) and [right, end) pixel by pixel, from wherever the border says.
FUNCTION void load_edges(LOCAL float* planes, const GLOBAL u8* input, const LOCAL i64* rows,
                         const Arguments* a, Coord first_x, int left, int right, int end) {
  const u32 columns = left + (end > right ? end - right : 0);
  // The last threads go first, because they had the fewest quads to wait for.
  ROLLED
  for (u32 item = THREADS - 1 - THREAD; item < columns * LOAD_ROWS; item += THREADS) {
    const int line = item / columns;
    const int index = item % columns;
    const int column = index < left ? index : index - left + right;
    const Coord x = border_position(first_x + column, (Coord)a->width, LOAD_BORDER);
    float pixel[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    if (LOAD_BORDER != BORDER_ZERO || (x >= 0 && rows[line] != ZERO_ROW)) {
      const GLOBAL u8* at = input + rows[line] + x * a->in.pixel;
      UNROLL
      for (int c = 0; c < IN_CHANNELS; ++c) pixel[c] = load_sample(at + c * a->in.channel);
      LOAD_POINT_STEPS(pixel);
    }
    UNROLL
    for (int c = 0; c < LOAD_CHANNELS; ++c) {
      planes[4 * (c * LOAD_PLANE + line * LOAD_PITCH) + column] = pixel[c];
    }
  }
}

FUNCTION void load_tile(LOCAL float4* planes, const GLOBAL u8* input, const LOCAL i64* rows,
                        const Arguments* a, Corner tile) {
  const Coord first_x = tile.x - LOAD_LEFT;
  const Coord width = (Coord)a->width;
  int left = 0;
  int right = 0;
  if (IN_ALIGN != 0) {
    // The words that cover an unaligned quad reach into its neighbours, so it must have two.
    const int spare = IN_ALIGN < 4 ? 4 : 0;
    left = clamped(spare - first_x + 3, 0, 4 * LOAD_QUADS) & ~3;
    right = clamped(width - spare - first_x, left, 4 * LOAD_QUADS) & ~3;
    load_quads(planes, input + (i64)first_x * IN_WORDS, rows, a, left / 4, (right - left) / 4);
  }
  load_edges((LOCAL float*)planes, input, rows, a, first_x, left, right,
             clamped(width + LOAD_LEFT - first_x, 0, 4 * LOAD_QUADS));
}

/// Gives the cells of a step's result that lie outside the image what the next step's border says.
/// The result starts `left` columns and `top` rows before the tile.
FUNCTION void mend_border(LOCAL float4* quads, const Arguments* a, Corner tile, int left, int top,
                          int pitch, int plane, int channels, int border) {
  const Corner origin = {tile.x - left, tile.y - top};
  const int columns = TILE_WIDTH + 2 * left;
  const int rows = TILE_HEIGHT + 2 * top;
  const Coord width = (Coord)a->width;
  const Coord height = (Coord)a->height;
  // The image covers [first, end) of the region, and windows read up to `reach`.
  const int first_column = clamped(-origin.x, 0, columns);
  const int end_column = clamped(width - origin.x, 0, columns);
  const int column_reach = clamped(width + left - origin.x, 0, columns);
  const int first_row = clamped(-origin.y, 0, rows);
  const int end_row = clamped(height - origin.y, 0, rows);
  const int row_reach = clamped(height + top - origin.y, 0, rows);
  const u32 side_cells = (first_column + column_reach - end_column) * rows;
  const u32 cells = side_cells + (first_row + row_reach - end_row) * columns;
  LOCAL float* planes = (LOCAL float*)quads;
  ROLLED
  for (u32 item = THREAD; item < cells; item += THREADS) {
    // First the cells beside the image, then those above and below it.
    const bool beside = item < side_cells;
    int column = beside ? item / rows : (item - side_cells) % columns;
    int row = beside ? item % rows : (item - side_cells) / columns;
    if (beside && column >= first_column) column += end_column - first_column;
    if (!beside && row >= first_row) row += end_row - first_row;
    if (!beside && (column < first_column || column >= end_column)) continue;
    // A cell whose source lies outside the region is under no window that counts.
    const Coord from_column = border_position(origin.x + column, width, border) - origin.x;
    const Coord from_row = border_position(origin.y + row, height, border) - origin.y;
    if (border != BORDER_ZERO &&
        (from_column < 0 || from_column >= columns || from_row < 0 || from_row >= rows))
      continue;
    UNROLL
    for (int c = 0; c < channels; ++c) {
      planes[4 * (c * plane + row * pitch) + column] =
          border == BORDER_ZERO ? 0.0f : planes[4 * (c * plane + from_row * pitch) + from_column];
    }
  }
}
