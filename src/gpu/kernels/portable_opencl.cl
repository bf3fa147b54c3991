// The portable dialect in OpenCL C 1.2, as users' kernels see it. docs/kernels.md describes it.

#pragma OPENCL FP_CONTRACT OFF

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef long i64;

#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define RESTRICT restrict
#define UNROLL _Pragma("unroll")
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(address, value) atomic_add(address, value)
#define ATOMIC_OR(address, value) atomic_or(address, value)
// Not get_local_id, with which PoCL 5 miscompiles some kernels.
#define THREAD ((int)((u32)get_global_id(0) % THREADS))
#define GROUP ((u32)get_group_id(0))
