// The fused filter kernel, part 3: one stencil and its point steps. The host repeats this text for
// each step of a pass, with that step's definitions.
//
// A thread makes a block of BLOCK_WIDTH x BLOCK_HEIGHT pixels in registers, so that each value it
// reads serves many sums. It takes one channel, or all if they are mixed or stored next.
// The first window starts at column FROM_COLUMN and row FROM_ROW of the planes at FROM.

// Bundled weights are equal. Reading only the first lets the compiler share the bundles.
#undef WEIGHT
#define WEIGHT(index) a->weights[WEIGHTS + (BUNDLE > 1 ? 0 : (index))]

FUNCTION void STEP(LOCAL float4* local_quads, GLOBAL u8* output, const Arguments* a, Corner tile) {
  ROLLED
  for (u32 item = THREAD; item < BLOCKS_ACROSS * BLOCKS_DOWN * (CHANNELS / BLOCK_CHANNELS);
       item += THREADS) {
    // Either order keeps the quads of neighbouring threads in different banks.
    const u32 block = item % (BLOCKS_ACROSS * BLOCKS_DOWN);
    const int quad =
        (BLOCK_WIDTH == 4 ? block % BLOCKS_ACROSS : block / BLOCKS_DOWN) * (BLOCK_WIDTH / 4);
    const int row = (BLOCK_WIDTH == 4 ? block / BLOCKS_ACROSS : block % BLOCKS_DOWN) * BLOCK_HEIGHT;
    const int channel = item / (BLOCKS_ACROSS * BLOCKS_DOWN);
    const LOCAL float4* from = local_quads + FROM + channel * FROM_PLANE +
                               (FROM_ROW + row) * FROM_PITCH + FROM_COLUMN / 4 + quad;

    float sums[BLOCK_HEIGHT][BLOCK_WIDTH][4];
    UNROLL
    for (int c = 0; c < BLOCK_CHANNELS; ++c) {
      float differences[BLOCK_HEIGHT + 2][BLOCK_WIDTH];
      float smoothed[BLOCK_HEIGHT + 2][BLOCK_WIDTH];
      float parts[BLOCK_HEIGHT][BLOCK_WIDTH];
      UNROLL
      for (int i = 0; i < BLOCK_HEIGHT + WINDOW_HEIGHT - 1; ++i) {
        float line[4 * CEIL_DIV(FROM_COLUMN % 4 + BLOCK_WIDTH + WINDOW_WIDTH - 1, 4)];
        read_quads(line, from + c * FROM_PLANE + i * FROM_PITCH, sizeof line / 16);
        UNROLL
        for (int x = 0; x < BLOCK_WIDTH; ++x) {
          const float* under = line + FROM_COLUMN % 4 + x;
#if KIND == KIND_NONE
          sums[i][x][c] = under[0];
#elif KIND == KIND_GRADIENT
          differences[i][x] = under[2] - under[0];
          smoothed[i][x] = FMA(2.0f, under[1], under[0]) + under[2];
          if (i >= 2) {
            const float gx =
                FMA(2.0f, differences[i - 1][x], differences[i - 2][x]) + differences[i][x];
            const float gy = smoothed[i][x] - smoothed[i - 2][x];
            sums[i - 2][x][c] = FMA(gx, gx, gy * gy);
            if (x % 4 == 3) take_roots(sums[i - 2] + x - 3, c);
          }
#else
          if (i < BLOCK_HEIGHT) sums[i][x][c] = 0.0f;
          float along_row = 0.0f;
          float row_part = 0.0f;
          UNROLL
          for (int tap = 0; tap < (KIND == KIND_SEPARABLE ? WINDOW_WIDTH : 0); ++tap) {
            along_row =
                add_tap(along_row, &row_part, WEIGHT(tap), under[tap], tap, WINDOW_WIDTH, BUNDLE);
          }
          UNROLL
          for (int y = 0; y < BLOCK_HEIGHT; ++y) {
            if (i < y || i - y >= WINDOW_HEIGHT) continue;
#if KIND == KIND_SEPARABLE
            sums[y][x][c] = add_tap(sums[y][x][c], &parts[y][x], WEIGHT(WINDOW_WIDTH + i - y),
                                    along_row, i - y, WINDOW_HEIGHT, BUNDLE);
#else
            UNROLL
            for (int column = 0; column < WINDOW_WIDTH; ++column) {
              const int tap = (i - y) * WINDOW_WIDTH + column;
              if (SKIPS_ZEROS && WEIGHT(tap) == 0.0f) continue;
              sums[y][x][c] = add_tap(sums[y][x][c], &parts[y][x], WEIGHT(tap), under[column], tap,
                                      WINDOW_WIDTH * WINDOW_HEIGHT, BUNDLE);
            }
#endif
          }
#endif
        }
      }
    }

    UNROLL
    for (int y = 0; y < BLOCK_HEIGHT; ++y) {
      UNROLL
      for (int x = 0; x < BLOCK_WIDTH; ++x) {
        POINT_STEPS(sums[y][x]);
      }
      UNROLL
      for (int x = 0; x < BLOCK_WIDTH; x += 4) {
        if (IS_LAST) {
          store_quad(output, local_quads + TO, a, tile, 4 * quad + x, row + y, sums[y] + x);
          continue;
        }
        UNROLL
        for (int c = 0; c < RESULT_CHANNELS; ++c) {
          write_quad(
              local_quads + TO + (channel + c) * TO_PLANE + (row + y) * TO_PITCH + quad + x / 4,
              sums[y][x][c], sums[y][x + 1][c], sums[y][x + 2][c], sums[y][x + 3][c]);
        }
      }
    }
  }
}
