// Nothing but fused multiply-adds, to measure their peak rate.

typedef struct {
  i64 limit;
} Arguments;

KERNEL void run(GLOBAL float* out, const Arguments a) {
  float sums[CHAINS];
  UNROLL
  for (int i = 0; i < CHAINS; ++i) sums[i] = (float)(THREAD + i);
  UNROLL
  for (int i = 0; i < CHAINS * STEPS; ++i) sums[i % CHAINS] = FMA(sums[i % CHAINS], 0.999f, 0.5f);
  UNROLL
  for (int i = 1; i < CHAINS; ++i) sums[0] += sums[i];
  AWAIT_EARLIER_KERNELS();
  // Never true, which the compiler cannot know.
  if (sums[0] < (float)(int)a.limit) out[THREAD] = sums[0];
}
