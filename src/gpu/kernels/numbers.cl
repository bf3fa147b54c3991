// Real and complex numbers of either precision. An element is PARTS Reals, and a Pack is 16 bytes.

#if DOUBLE
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double Real;
typedef double2 Pack;
#define PACK_REALS 2
#else
typedef float Real;
typedef float4 Pack;
#define PACK_REALS 4
#endif

/// Elements in a Pack.
#define PACK (PACK_REALS / PARTS)

/// Mirrors gpu::Scalars.
typedef struct {
  Real first[PACK_REALS];
  Real second[PACK_REALS];
} Scalars;

FUNCTION void unpack(Real* reals, Pack pack) {
  reals[0] = pack.x;
  reals[1] = pack.y;
#if !DOUBLE
  reals[2] = pack.z;
  reals[3] = pack.w;
#endif
}

FUNCTION Pack packed(const Real* reals) {
  Pack pack;
  pack.x = reals[0];
  pack.y = reals[1];
#if !DOUBLE
  pack.z = reals[2];
  pack.w = reals[3];
#endif
  return pack;
}

/// sum += a * b
FUNCTION void add_product(Real* sum, const Real* a, const Real* b) {
  sum[0] = fma(a[0], b[0], sum[0]);
#if PARTS == 2
  sum[0] = fma(-a[1], b[1], sum[0]);
  sum[1] = fma(a[1], b[0], fma(a[0], b[1], sum[1]));
#endif
}

/// With DENSE every step is known, which spares a load its address arithmetic.
#define STEP(bytes) (DENSE ? (i64)sizeof(Real) : (bytes))
#define REAL_AT(buffer, offset) (*(GLOBAL Real*)((buffer) + (offset)))
