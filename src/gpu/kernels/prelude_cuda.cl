// What Heddle's own kernels add to the portable dialect, in CUDA.

#define ROLLED _Pragma("unroll 1")

/// The group's local memory, LOCAL_BYTES long.
#define DECLARE_LOCAL_QUADS(name) extern __shared__ float4 name[]
/// Orders the accesses of each 32 threads among themselves. All threads of a group must reach it.
#define TEAM_BARRIER() __syncwarp()
#define HIGHEST_BIT(v) (31 - __clz(v))
/// After a choice among pointers the compiler forgets this, and orders their use with local
/// memory's.
#define ASSUME_GLOBAL(address) __builtin_assume(__isGlobal(address))
/// Keeps the compiler from taking a word apart.
#define HOLD(word) asm volatile("" : "+r"(word))
#define POPCOUNT(v) __popc(v)

/// Every kernel says this before it touches memory that another may use. From Hopper on, a kernel
/// may start while the one before it is still running, which hides most of the cost of a launch.
#if __CUDA_ARCH__ >= 900
// It would allow loads that take memory for constant since the start, and may precede the wait.
#undef RESTRICT
#define RESTRICT
#define AWAIT_EARLIER_KERNELS() \
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory")
#else
#define AWAIT_EARLIER_KERNELS()
#endif

#define FMA(a, b, c) __fmaf_rn(a, b, c)
#define ABS(v) fabsf(v)
#define FLOAT_OF_BITS(v) __uint_as_float(v)
#define BITS_OF_FLOAT(v) __float_as_uint(v)
/// The 32 bits from bit `shift` (0 to 31) of high:low.
#define FUNNEL(low, high, shift) __funnelshift_r(low, high, shift)
/// One byte of `word` in place of the low byte of `into`, which is 0.
#define INSERT_BYTE(word, index, into) __byte_perm(word, into, 0x7650 + (index))

/// A team is a warp, whose threads can read each other's registers.
#define WARPS 1

/// Asks for a multiple of 16 bytes in the L2 cache, where one instruction can.
FUNCTION void PREFETCH(const void* first, int bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"((u64)first & ~15ull), "r"(bytes));
#endif
}

/// A bit for each thread of the team that gives the same byte.
FUNCTION u32 threads_with_byte(u32 byte) {
  // Hidden from ptxas, which otherwise wants seven predicates at once, and fails for lack of them.
  const u32 nibbles[2] = {byte, __umulhi(byte, 1u << 28)};
  u32 alike = ~0u;
  UNROLL
  for (int bit = 0; bit < 8; ++bit) {
    u32 votes, flip;
    // From C++ this takes twice the instructions.
    asm volatile(
        "{.reg .pred set; .reg .b32 bit; and.b32 bit, %2, %3; setp.ne.u32 set, bit, 0;"
        "vote.sync.ballot.b32 %0, set, -1; selp.b32 %1, 0, -1, set;}"
        : "=r"(votes), "=r"(flip)
        : "r"(nibbles[bit / 4]), "r"(1 << bit % 4));
    alike &= votes ^ flip;
  }
  return alike;
}

/// The sum over the team's threads up to this one.
template <class Number>
FUNCTION Number sum_in_team(Number sum) {
  UNROLL
  for (int apart = 1; apart < 32; apart *= 2) {
    const Number other = __shfl_up_sync(~0u, sum, apart);
    if (THREAD % 32 >= apart) sum += other;
  }
  return sum;
}

/// Rounds half to even and saturates, with NaN as 0. Only the low 8 or 16 bits count.
FUNCTION u32 round_to_bytes(float value, int bytes) {
  u32 whole;
  if (bytes == 1) asm("cvt.rni.u8.f32 %0, %1;" : "=r"(whole) : "f"(value));
  if (bytes == 2) asm("cvt.rni.u16.f32 %0, %1;" : "=r"(whole) : "f"(value));
  return whole;
}

static __device__ __noinline__ float any_root(float square) { return __fsqrt_rn(square); }

/// The correctly rounded square roots of channel `c` of four pixels, in place. One Newton step on
/// the hardware's estimate gives them from 2^-101 to the largest float, and here for 0 as well,
/// which flat parts of an image are full of. Only other values take the library's slow way.
FUNCTION void take_roots(float pixels[4][4], int c) {
  const u32 smallest = 0x0d000000;
  u32 low = ~0u;
  u32 high = 0;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    low = min(low, __float_as_uint(pixels[i][c]) - 1);
    high = max(high, __float_as_uint(pixels[i][c]));
  }
  if (low < smallest - 1 || high >= 0x7f800000) {
    UNROLL
    for (int i = 0; i < 4; ++i) pixels[i][c] = any_root(pixels[i][c]);
    return;
  }
  UNROLL
  for (int i = 0; i < 4; ++i) {
    const float square = pixels[i][c];
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;"
        : "=f"(inverse)
        : "f"(fmaxf(square, __uint_as_float(smallest))));
    const float root = square * inverse;
    pixels[i][c] = __fmaf_rn(__fmaf_rn(-root, root, square), 0.5f * inverse, root);
  }
}
