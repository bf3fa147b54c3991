// The portable dialect in CUDA, as users' kernels see it. docs/kernels.md describes it.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS, MIN_GROUPS)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define UNROLL _Pragma("unroll")
#define BARRIER() __syncthreads()
#define ATOMIC_ADD(address, value) atomicAdd(address, value)
#define ATOMIC_OR(address, value) atomicOr(address, value)
#define THREAD ((int)threadIdx.x)
#define GROUP (blockIdx.x)
