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
/// Quads that a thread requests before it waits for the first.
#define LOAD_BATCH (IN_WORDS <= 4 ? 6 : (IN_WORDS <= 8 ? 4 : 2))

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
  if (IN_BYTES == 1) return (float)(u8)(word >> (index % 4 * 8));
  if (IN_BYTES == 2) return (float)(u16)(word >> (index % 2 * 16));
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

/// Loads the quads [first, end) of each row. `inner` says that they are all, and no row is mapped.
FUNCTION void load_quads(LOCAL float4* planes, const GLOBAL u8* RESTRICT input, const Arguments* a,
                         Corner origin, int first, int end, bool inner) {
  const i64 first_row = inner ? origin.y - a->held_first : 0;
  const GLOBAL u8* start = input + a->in.offset + first_row * a->in.row + (i64)origin.x * IN_WORDS;
  UNROLL
  for (int batch = 0; batch < LOAD_ITEMS; batch += LOAD_BATCH * THREADS) {
    u32 words[LOAD_BATCH][IN_WORDS + 2];
    bool wanted[LOAD_BATCH];
    bool zero[LOAD_BATCH];
    UNROLL
    for (int i = 0; i < LOAD_BATCH; ++i) {
      const u32 item = batch + i * THREADS + THREAD % THREADS;
      const int quad = item % LOAD_QUADS;
      const Coord row = inner ? (Coord)(item / LOAD_QUADS)
                              : held_row(a, origin.y + (int)(item / LOAD_QUADS), LOAD_BORDER);
      wanted[i] = item < LOAD_ITEMS && (inner || (quad >= first && quad < end));
      zero[i] = LOAD_BORDER == BORDER_ZERO && row < 0;
      if (wanted[i])
        request_quad(words[i], start + (zero[i] ? 0 : row) * a->in.row + quad * 4 * IN_WORDS);
    }
    UNROLL
    for (int i = 0; i < LOAD_BATCH; ++i) {
      const u32 item = batch + i * THREADS + THREAD % THREADS;
      const u32 cell = item + item / LOAD_QUADS * (LOAD_PITCH - LOAD_QUADS);
      if (wanted[i]) place_quad(planes + cell, words[i], zero[i], a);
    }
  }
}

/// Loads the columns [0, left) and [right, end) pixel by pixel, from wherever the border says.
FUNCTION void load_edges(LOCAL float* planes, const GLOBAL u8* RESTRICT input, const Arguments* a,
                         Corner origin, int left, int right, int end) {
  const u32 columns = left + (end > right ? end - right : 0);
  ROLLED
  for (u32 item = THREAD; item < columns * LOAD_ROWS; item += THREADS) {
    const int line = item / columns;
    const int index = item % columns;
    const int column = index < left ? index : index - left + right;
    const Coord x = border_position(origin.x + column, (Coord)a->width, LOAD_BORDER);
    const Coord row = held_row(a, origin.y + line, LOAD_BORDER);
    float pixel[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    if (x >= 0 && row >= 0) {
      const GLOBAL u8* at = input + a->in.offset + row * a->in.row + x * a->in.pixel;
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

FUNCTION void load_tile(LOCAL float4* planes, const GLOBAL u8* RESTRICT input, const Arguments* a,
                        Corner tile) {
  const Corner origin = {tile.x - LOAD_LEFT, tile.y - LOAD_TOP};
  // The words that cover an unaligned quad reach into its neighbours, so it must have two.
  const int spare = IN_ALIGN < 4 ? 4 : 0;
  const Coord width = (Coord)a->width;
  const int left = IN_ALIGN == 0 ? 0 : clamped(spare - origin.x, 0, 4 * LOAD_QUADS);
  const int right =
      IN_ALIGN == 0 ? 0 : clamped(((width - spare) & ~3) - origin.x, left, 4 * LOAD_QUADS);
  const Coord held_end = lesser((Coord)(a->held_first + a->held_rows), (Coord)a->height);
  if (left == 0 && right == 4 * LOAD_QUADS && origin.y >= (Coord)a->held_first &&
      origin.y + LOAD_ROWS <= held_end) {
    load_quads(planes, input, a, origin, 0, LOAD_QUADS, true);
  } else {
    if (IN_ALIGN != 0) load_quads(planes, input, a, origin, left / 4, right / 4, false);
    load_edges((LOCAL float*)planes, input, a, origin, left, right,
               clamped(width + LOAD_LEFT - origin.x, 0, 4 * LOAD_QUADS));
  }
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
  if (origin.x >= 0 && origin.y >= 0 && origin.x + columns <= width && origin.y + rows <= height)
    return;
  LOCAL float* planes = (LOCAL float*)quads;
  ROLLED
  for (u32 item = THREAD; item < columns * rows; item += THREADS) {
    const int column = item % columns;
    const int row = item / columns;
    const Coord x = origin.x + column;
    const Coord y = origin.y + row;
    if ((x >= 0 && x < width && y >= 0 && y < height) || x >= width + left || y >= height + top)
      continue;
    // A cell whose source lies outside the region is under no window that counts.
    const Coord from_column = border_position(x, width, border) - origin.x;
    const Coord from_row = border_position(y, height, border) - origin.y;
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
