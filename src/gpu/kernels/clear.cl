// Zeroes the first words of a buffer.

typedef struct {
  i64 words;
} Arguments;

KERNEL void run(GLOBAL u32* buffer, const Arguments a) {
  const i64 index = (i64)GROUP * THREADS + THREAD;
  AWAIT_EARLIER_KERNELS();
  if (index < a.words) buffer[index] = 0;
}
