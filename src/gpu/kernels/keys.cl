// The keys of sorts and searches, and the lines of memory that hold them.

#if KEY_BYTES == 8
typedef u64 Key;
#else
typedef u32 Key;
#endif
#if VALUE_BYTES == 8
typedef u64 Value;
#else
typedef u32 Value;
#endif

/// Mirrors KeyOrder.
typedef struct {
  u64 flipped, counted;
} KeyOrder;

/// Mirrors gpu::Line. Both are in bytes.
typedef struct {
  i64 offset, step;
} Line;

/// An unsigned number that ascends as the sorted keys do.
FUNCTION Key rank_of(Key bits, KeyOrder order) {
#if FLOATING
  const Key sign = (Key)1 << (8 * KEY_BYTES - 1);
  const Key size = bits & ~sign;
  bits = size > (Key)(KEY_BYTES == 4 ? 0x7f800000 : 0x7ff0000000000000)
             ? ~sign
             : (bits & sign ? 0 - size : size);
#endif
  return (bits ^ (Key)order.flipped) & (Key)order.counted;
}

/// With DENSE every step is known, which spares an access its multiplication.
#define ELEMENT(Type, first, step, i) \
  (*(GLOBAL Type*)((first) + (i64)(i) * (DENSE ? (i64)sizeof(Type) : (step))))
