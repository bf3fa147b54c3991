// The fused filter kernel, part 2: finished quads go to the output.
//
// OUT_ALIGN is the alignment of every quad in bytes, or 0 if the samples of a row are not adjacent.
// Where a quad cannot be stored in its widest pieces, the tile is STAGED in local memory first, so
// that neighbouring threads still write neighbouring words.

#define OUT_WORDS (OUT_CHANNELS * OUT_BYTES)
#define ROW_WORDS (TILE_WIDTH / 4 * OUT_WORDS)
#define STAGED_PITCH (ROW_WORDS + 4)

FUNCTION void pack_quad(u32* words, float pixels[4][4]) {
  const int per_word = 4 / OUT_BYTES;
  const u32 mask = 0xffffffffu >> (32 - 8 * OUT_BYTES);
  UNROLL
  for (int i = 0; i < OUT_WORDS; ++i) {
    words[i] = 0;
    UNROLL
    for (int j = 0; j < per_word; ++j) {
      const int sample = i * per_word + j;
      words[i] |= (output_bits(pixels[sample / OUT_CHANNELS][sample % OUT_CHANNELS]) & mask)
                  << (8 * OUT_BYTES * j);
    }
  }
}

/// Writes a quad's words in the widest pieces that their count allows.
#define WRITE_WORDS(space, at, words)               \
  UNROLL                                            \
  for (int i = 0; i < OUT_WORDS; ++i) {             \
    if (OUT_WORDS % 4 == 0 && i % 4 == 3) {         \
      uint4 part;                                   \
      part.x = words[i - 3], part.y = words[i - 2]; \
      part.z = words[i - 1], part.w = words[i];     \
      ((space uint4*)(at))[i / 4] = part;           \
    } else if (OUT_WORDS % 4 == 2 && i % 2 == 1) {  \
      uint2 part;                                   \
      part.x = words[i - 1], part.y = words[i];     \
      ((space uint2*)(at))[i / 2] = part;           \
    } else if (OUT_WORDS % 2 == 1) {                \
      ((space u32*)(at))[i] = words[i];             \
    }                                               \
  }

/// Takes the quad at this column and row of the tile.
FUNCTION void store_quad(GLOBAL u8* output, LOCAL float4* staged, const Arguments* a, Corner tile,
                         int column, int row, float pixels[4][4]) {
  u32 words[OUT_WORDS];
  pack_quad(words, pixels);
  if (STAGED) {
    WRITE_WORDS(LOCAL, (LOCAL u32*)staged + row * STAGED_PITCH + column / 4 * OUT_WORDS, words)
    return;
  }
  const Coord x = tile.x + column;
  const Coord y = tile.y + row;
  if (y >= (Coord)a->end_row) return;
  GLOBAL u8* line = output + a->out.offset + y * a->out.row;
  if (OUT_ALIGN != 0 && (WHOLE_QUADS ? x < (Coord)a->width : x + 4 <= (Coord)a->width)) {
    WRITE_WORDS(GLOBAL, line + (i64)x * OUT_WORDS, words)
    return;
  }
  UNROLL
  for (int i = 0; i < (OUT_ALIGN == 0 ? 4 : (WHOLE_QUADS ? 0 : 3)); ++i) {
    UNROLL
    for (int c = 0; c < OUT_CHANNELS; ++c) {
      if (x + i < (Coord)a->width) {
        store_sample(line + (x + i) * a->out.pixel + c * a->out.channel, pixels[i][c]);
      }
    }
  }
}

FUNCTION void store_staged(GLOBAL u8* output, const LOCAL float4* quads, const Arguments* a,
                           Corner tile) {
  const LOCAL u32* staged = (const LOCAL u32*)quads;
  const int bytes = (int)lesser((Coord)a->width - tile.x, TILE_WIDTH) * OUT_WORDS;
  const int rows = (int)lesser((Coord)a->end_row - tile.y, TILE_HEIGHT);
  GLOBAL u8* start = output + a->out.offset + tile.y * a->out.row + (i64)tile.x * OUT_WORDS;
  // A few threads take each row, so that a thread works out few addresses.
  const int row_threads = THREADS < 32 ? THREADS : 32;
  const int lane = THREAD % row_threads;
  ROLLED
  for (int row = THREAD / row_threads; row < rows; row += THREADS / row_threads) {
    GLOBAL u8* line = start + row * a->out.row;
    const LOCAL u32* from = staged + row * STAGED_PITCH;
    const int head = OUT_ALIGN >= 4 ? 0 : clamped((0u - (u32)(size_t)line) & 3, 0, bytes);
    const int words = (bytes - head) / 4;
    UNROLL
    for (int first = 0; first < ROW_WORDS; first += row_threads) {
      const int i = first + lane;
      if (i < words) {
        ((GLOBAL u32*)(line + head))[i] =
            OUT_ALIGN >= 4 ? from[i] : FUNNEL(from[i], from[i + 1], 8 * head);
      }
    }
    for (int i = lane; OUT_BYTES < 4 && i < bytes - 4 * words; i += row_threads) {
      const int at = i < head ? i : i + 4 * words;
      line[at] = (u8)(from[at / 4] >> (at % 4 * 8));
    }
  }
}
