// The portable kernel dialect, in CUDA.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS, MIN_GROUPS)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

/// The group's local memory, LOCAL_BYTES long.
#define DECLARE_LOCAL_QUADS(name) extern __shared__ float4 name[]
#define BARRIER() __syncthreads()
#define THREAD ((int)threadIdx.x)
#define GROUP (blockIdx.x)

#define FMA(a, b, c) __fmaf_rn(a, b, c)
#define SQRT(v) __fsqrt_rn(v)
#define ABS(v) fabsf(v)
#define FLOAT_OF_BITS(v) __uint_as_float(v)
#define BITS_OF_FLOAT(v) __float_as_uint(v)
/// The 32 bits from bit `shift` (0 to 31) of high:low.
#define FUNNEL(low, high, shift) __funnelshift_r(low, high, shift)
/// One byte of `word` in place of the low byte of `into`, which is 0.
#define INSERT_BYTE(word, index, into) __byte_perm(word, into, 0x7650 + (index))
