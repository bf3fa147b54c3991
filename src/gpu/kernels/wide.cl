// One dense window of any size, on one channel a group. It takes the window in pieces of
// PIECE_LINES lines of PIECE_TAPS taps, so its local memory does not grow with the window.
//
// A line is an image row, or a column if TRANSPOSED, which serves windows that are one column.
// A thread makes RUN neighbours on one line. Neighbouring threads take neighbouring lines, which an
// odd PITCH, in quads, keeps in different banks.

#define TILE_LENGTH (THREADS / TILE_LINES * RUN)
#define HELD_LENGTH (TILE_LENGTH + PIECE_TAPS - 1)
#define HELD_LINES (TILE_LINES + PIECE_LINES - 1)
#define TAP_QUADS CEIL_DIV(PIECE_TAPS, 4)

#if TRANSPOSED
#define ALONG_X(along_line, across_lines) (across_lines)
#else
#define ALONG_X(along_line, across_lines) (along_line)
#endif
#define ALONG_Y(along_line, across_lines) ALONG_X(across_lines, along_line)
#define CELL(x, y) (ALONG_Y(x, y) * 4 * PITCH + ALONG_X(x, y))

/// Threads that load or store side by side in one image row.
#define LANES (THREADS < 32 ? THREADS : 32)
#define LANE_ROWS (THREADS / LANES)
#define HELD_WIDTH ALONG_X(HELD_LENGTH, HELD_LINES)
#define HELD_HEIGHT ALONG_Y(HELD_LENGTH, HELD_LINES)
#define TILE_WIDTH ALONG_X(TILE_LENGTH, TILE_LINES)
#define TILE_HEIGHT ALONG_Y(TILE_LENGTH, TILE_LINES)
#define LOAD_COLUMNS CEIL_DIV(HELD_WIDTH, LANES)
/// Rows that a thread requests before it waits for the first.
#define LOAD_BATCH CEIL_DIV(12, LOAD_COLUMNS)

FUNCTION void load_piece(LOCAL float* held, const GLOBAL u8* channel, const LOCAL i64* rows,
                         const Arguments* a, Coord left) {
  const int lane = THREAD % LANES;
  const GLOBAL u8* columns[LOAD_COLUMNS];
  bool outside[LOAD_COLUMNS];
  UNROLL
  for (int i = 0; i < LOAD_COLUMNS; ++i) {
    const Coord x = border_position(left + i * LANES + lane, (Coord)a->width, BORDER);
    columns[i] = channel + x * a->in.pixel;
    outside[i] = x < 0;
  }
  ROLLED
  for (int first = THREAD / LANES; first < HELD_HEIGHT; first += LOAD_BATCH * LANE_ROWS) {
    float samples[LOAD_BATCH][LOAD_COLUMNS];
    UNROLL
    for (int j = 0; j < LOAD_BATCH; ++j) {
      const i64 row = rows[lesser(first + j * LANE_ROWS, HELD_HEIGHT - 1)];
      UNROLL
      for (int i = 0; i < LOAD_COLUMNS; ++i) {
        const bool zero = BORDER == BORDER_ZERO && (row == ZERO_ROW || outside[i]);
        samples[j][i] = zero ? 0.0f : load_sample(columns[i] + row);
      }
    }
    UNROLL
    for (int j = 0; j < LOAD_BATCH; ++j) {
      UNROLL
      for (int i = 0; i < LOAD_COLUMNS; ++i) {
        const int x = i * LANES + lane;
        const int y = first + j * LANE_ROWS;
        if (x < HELD_WIDTH && y < HELD_HEIGHT) held[CELL(x, y)] = samples[j][i];
      }
    }
  }
}

/// Adds one line of the window. Only the first `count` taps exist.
FUNCTION void add_line(float* sums, const LOCAL float4* samples, const LOCAL float4* taps,
                       int count) {
  float line[4 * CEIL_DIV(RUN + PIECE_TAPS - 1, 4)];
  float weights[4 * TAP_QUADS];
  read_quads(line, samples, sizeof line / 16);
  read_quads(weights, taps, TAP_QUADS);
  float parts[RUN];
  UNROLL
  for (int tap = 0; tap < PIECE_TAPS; ++tap) {
    if (tap >= count || (SKIPS_ZEROS && weights[tap] == 0.0f)) continue;
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      sums[i] = add_tap(sums[i], parts + i, weights[BUNDLE > 1 ? 0 : tap], line[tap + i], tap,
                        count, BUNDLE);
    }
  }
}

FUNCTION void store_tile(GLOBAL u8* channel, const LOCAL float* held, const Arguments* a,
                         Coord left, Coord top) {
  const int rows = (int)lesser((Coord)a->end_row - top, TILE_HEIGHT);
  const int columns = (int)lesser((Coord)a->width - left, TILE_WIDTH);
  for (int y = THREAD / LANES; y < rows; y += LANE_ROWS) {
    GLOBAL u8* line = channel + (top + y) * a->out.row + left * a->out.pixel;
    UNROLL
    for (int first = 0; first < TILE_WIDTH; first += LANES) {
      const int x = first + THREAD % LANES;
      if (x >= columns) continue;
      float pixel[1] = {held[CELL(x, y)]};
      POINT_STEPS(pixel);
      store_sample(line + x * a->out.pixel, pixel[0]);
    }
  }
}

/// `window` holds WINDOW_LINES lines of WINDOW_TAPS weights.
KERNEL void run(const GLOBAL u8* RESTRICT input, GLOBAL u8* RESTRICT output,
                const GLOBAL float* RESTRICT window, const Arguments arguments) {
  DECLARE_LOCAL_QUADS(held);
  LOCAL float4* taps = held + HELD_LINES * PITCH;
  LOCAL i64* rows = (LOCAL i64*)(taps + PIECE_LINES * TAP_QUADS);
  const Arguments* a = &arguments;
  // The channels of a tile run side by side, so that they meet in the cache.
  const int channel = GROUP % CHANNELS;
  const u32 across = (u32)a->tiles_across;
  const Coord left = (Coord)(GROUP / CHANNELS % across) * TILE_WIDTH;
  const Coord top = (Coord)a->first_row + (Coord)(GROUP / CHANNELS / across) * TILE_HEIGHT;
  LOCAL float4* own = held + THREAD % TILE_LINES * PITCH + THREAD / TILE_LINES * (RUN / 4);

  float sums[RUN];
  UNROLL
  for (int i = 0; i < RUN; ++i) sums[i] = 0.0f;
  ROLLED
  for (int piece = 0;
       piece < CEIL_DIV(WINDOW_LINES, PIECE_LINES) * CEIL_DIV(WINDOW_TAPS, PIECE_TAPS); ++piece) {
    const int first_line = piece / CEIL_DIV(WINDOW_TAPS, PIECE_TAPS) * PIECE_LINES;
    const int first_tap = piece % CEIL_DIV(WINDOW_TAPS, PIECE_TAPS) * PIECE_TAPS;
    const int lines = (int)lesser(WINDOW_LINES - first_line, PIECE_LINES);
    const int count =
        WINDOW_TAPS == PIECE_TAPS ? PIECE_TAPS : (int)lesser(WINDOW_TAPS - first_tap, PIECE_TAPS);
    for (int i = THREAD; i < lines * count; i += THREADS) {
      ((LOCAL float*)taps)[i / count * 4 * TAP_QUADS + i % count] =
          window[first_line * WINDOW_TAPS + first_tap + i];
    }
    find_rows(rows, a, top + ALONG_Y(first_tap, first_line) - ANCHOR_Y, HELD_HEIGHT, BORDER);
    AWAIT_EARLIER_KERNELS();
    BARRIER();
    load_piece((LOCAL float*)held, input + channel * a->in.channel, rows, a,
               left + ALONG_X(first_tap, first_line) - ANCHOR_X);
    BARRIER();
    ROLLED
    for (int line = 0; line < lines; ++line)
      add_line(sums, own + line * PITCH, taps + line * TAP_QUADS, count);
    BARRIER();
  }

  UNROLL
  for (int i = 0; i < RUN; i += 4)
    write_quad(own + i / 4, sums[i], sums[i + 1], sums[i + 2], sums[i + 3]);
  BARRIER();
  store_tile(output + a->out.offset + channel * a->out.channel, (const LOCAL float*)held, a, left,
             top);
}
