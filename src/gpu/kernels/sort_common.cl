// What the kernels of a sort share. They all take the same buffers and arguments.

#define SOME_IN_PLACE 1

/// Mirrors SortArguments in gpu/sort.cpp. The spare lines and the tables are in the scratch buffer.
typedef struct {
  KeyOrder order;
  Line keys, values, sorted_keys, sorted_values, spare_keys, spare_values;
  i64 count;
  /// The elements that one group counts, and the number of such groups.
  i64 share;
  i64 groups;
  i64 shares_at, tiles_at;
  /// A key with this pass's last digit, which fills the last tile.
  u64 padding;
  /// A bit for each byte of the key that has a pass, and this launch's.
  int passes, pass;
  /// 0, SOME_IN_PLACE, or 2 if every output is its input.
  int in_place;
  /// The values are the keys' indices.
  int numbers;
} Arguments;

#define BUFFERS                                                                         \
  GLOBAL u8 *keys, GLOBAL u8 *values, GLOBAL u8 *sorted_keys, GLOBAL u8 *sorted_values, \
      GLOBAL u8 *scratch

/// Keys and values that belong together.
typedef struct {
  GLOBAL u8* keys;
  GLOBAL u8* values;
  i64 key_step, value_step;
} Side;

FUNCTION Side side_of(GLOBAL u8* keys, Line key_line, GLOBAL u8* values, Line value_line) {
  const Side side = {keys + key_line.offset, values + value_line.offset, key_line.step,
                     value_line.step};
  return side;
}

#define INPUT side_of(keys, a.keys, values, a.values)
#define OUTPUT side_of(sorted_keys, a.sorted_keys, sorted_values, a.sorted_values)
#define SPARE side_of(scratch, a.spare_keys, scratch, a.spare_values)
#define KEY_AT(side, i) ELEMENT(Key, (side).keys, (side).key_step, i)
#define VALUE_AT(side, i) ELEMENT(Value, (side).values, (side).value_step, i)
