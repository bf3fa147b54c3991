// What both filter kernels share: arguments, borders, samples and point steps.
//
// The host defines Coord (int, or i64 for a huge side), WEIGHT_COUNT, and IN_BYTES and OUT_BYTES:
// the size of a sample, which is 1 for u8, 2 for u16 and 4 for f32.

#define BORDER_MIRROR 0
#define BORDER_REFLECT 1
#define BORDER_NEAREST 2
#define BORDER_WRAP 3
#define BORDER_ZERO 4

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

/// In bytes. Mirrors gpu::FilterArguments.
typedef struct {
  i64 offset;
  i64 row;
  i64 pixel;
  i64 channel;
} Layout;

typedef struct {
  /// The input buffer holds `held_rows` rows from `held_first` on, going on at row 0 after the
  /// last.
  Layout in;
  /// The offset is that of row 0, whether the buffer holds it or not.
  Layout out;
  i64 held_first;
  i64 held_rows;
  i64 width;
  i64 height;
  /// The rows to make.
  i64 first_row;
  i64 end_row;
  i64 tiles_across;
  float weights[WEIGHT_COUNT];
} Arguments;

FUNCTION Coord lesser(Coord a, Coord b) { return a < b ? a : b; }

FUNCTION int clamped(Coord value, int low, int high) {
  return value < low ? low : (value > high ? high : (int)value);
}

FUNCTION Coord modulo(Coord value, Coord period) {
  const Coord remainder = value % period;
  return remainder < 0 ? remainder + period : remainder;
}

/// The position in [0, extent) that stands for `at`, or -1 where the border is zero.
FUNCTION Coord border_position(Coord at, Coord extent, int border) {
  if (at >= 0 && at < extent) return at;
  if (border == BORDER_ZERO) return -1;
  if (border == BORDER_WRAP) return modulo(at, extent);
  if (border == BORDER_NEAREST || extent == 1) return at < 0 ? 0 : extent - 1;
  const Coord repeated = border == BORDER_REFLECT;
  const Coord period = 2 * (extent - 1 + repeated);
  const Coord phase = modulo(at, period);
  return phase < extent ? phase : period - repeated - phase;
}

/// Stands for a row of a zero border.
#define ZERO_ROW ((i64)1 << 62)

/// Works out once for the group where the input holds the `count` rows from `top` on. A tile that
/// hangs over the rows to make may ask for one that is not held, and gets another.
FUNCTION void find_rows(LOCAL i64* offsets, const Arguments* a, Coord top, int count, int border) {
  ROLLED
  for (int i = THREAD; i < count; i += THREADS) {
    const Coord row = border_position(top + i, (Coord)a->height, border);
    const Coord since_first = row - (Coord)a->held_first;
    const Coord held = lesser(since_first < 0 ? since_first + (Coord)a->height : since_first,
                              (Coord)a->held_rows - 1);
    offsets[i] = border == BORDER_ZERO && row < 0 ? ZERO_ROW : a->in.offset + held * a->in.row;
  }
}

/// From 2^23 on, a float's low bits are its whole part. Putting a small integer there and
/// subtracting 2^23 is quicker than a conversion instruction.
#define WHOLE 8388608.0f
#define WHOLE_BITS 0x4b000000u

FUNCTION float float_of_small(u32 whole) { return FLOAT_OF_BITS(whole | WHOLE_BITS) - WHOLE; }

FUNCTION float load_sample(const GLOBAL u8* at) {
  if (IN_BYTES == 1) return float_of_small(*at);
  if (IN_BYTES == 2) return float_of_small(*(const GLOBAL u16*)at);
  return *(const GLOBAL float*)at;
}

/// The bits of an output sample in the low OUT_BYTES bytes. The others are arbitrary.
FUNCTION u32 output_bits(float value) {
  return OUT_BYTES == 4 ? BITS_OF_FLOAT(value) : round_to_bytes(value, OUT_BYTES);
}

FUNCTION void store_sample(GLOBAL u8* at, float value) {
  const u32 bits = output_bits(value);
  if (OUT_BYTES == 1) *at = (u8)bits;
  if (OUT_BYTES == 2) *(GLOBAL u16*)at = (u16)bits;
  if (OUT_BYTES == 4) *(GLOBAL u32*)at = bits;
}

/// Reads `count` groups of four floats.
FUNCTION void read_quads(float* values, const LOCAL float4* quads, int count) {
  UNROLL
  for (int i = 0; i < count; ++i) {
    const float4 quad = quads[i];
    values[4 * i] = quad.x;
    values[4 * i + 1] = quad.y;
    values[4 * i + 2] = quad.z;
    values[4 * i + 3] = quad.w;
  }
}

FUNCTION void write_quad(LOCAL float4* at, float x, float y, float z, float w) {
  float4 quad;
  quad.x = x;
  quad.y = y;
  quad.z = z;
  quad.w = w;
  *at = quad;
}

// Point steps work in place on one pixel's channels. `first` is the index of their first weight.

FUNCTION void point_mix(float* pixel, int channels, const Arguments* a, int first) {
  float sum = 0.0f;
  UNROLL
  for (int c = 0; c < channels; ++c) sum = FMA(a->weights[first + c], pixel[c], sum);
  pixel[0] = sum;
}

FUNCTION void point_threshold(float* pixel, int channels, const Arguments* a, int first) {
  UNROLL
  for (int c = 0; c < channels; ++c) pixel[c] = pixel[c] < a->weights[first] ? 0.0f : pixel[c];
}

FUNCTION void point_binarize(float* pixel, int channels, const Arguments* a, int first) {
  UNROLL
  for (int c = 0; c < channels; ++c) {
    pixel[c] = pixel[c] < a->weights[first] ? 0.0f : a->weights[first + 1];
  }
}

FUNCTION void point_scale(float* pixel, int channels, const Arguments* a, int first) {
  UNROLL
  for (int c = 0; c < channels; ++c) {
    pixel[c] = FMA(a->weights[first], pixel[c], a->weights[first + 1]);
  }
}

FUNCTION void point_abs(float* pixel, int channels, const Arguments* a, int first) {
  UNROLL
  for (int c = 0; c < channels; ++c) pixel[c] = ABS(pixel[c]);
}

#define KIND_DENSE 0
#define KIND_SEPARABLE 1
#define KIND_GRADIENT 2
#define KIND_NONE 3

/// Continues a sum of `taps` terms with the one at index `tap`. `part` holds an unfinished bundle.
FUNCTION float add_tap(float sum, float* part, float weight, float sample, int tap, int taps,
                       int bundle) {
  if (bundle == 1 || tap - tap % bundle + bundle > taps) return FMA(weight, sample, sum);
  *part = FMA(weight, sample, tap % bundle == 0 ? 0.0f : *part);
  return tap % bundle == bundle - 1 ? sum + *part : sum;
}
