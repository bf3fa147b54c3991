// Hopper's asynchronous copies, their barriers, and its matrix instruction.

FUNCTION u32 shared_address(const void* pointer) { return (u32)__cvta_generic_to_shared(pointer); }

FUNCTION void set_up_barrier(u64* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)),
               "r"(arrivals));
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

FUNCTION void arrive(u64* barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier))
               : "memory");
}

/// Arrives, and holds the barrier until so many bytes have been copied.
FUNCTION void expect(u64* barrier, int bytes) {
  asm volatile(
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
      "r"(bytes)
      : "memory");
}

/// Until the barrier's phase of this parity is over.
FUNCTION void await(u64* barrier, u32 parity) {
  for (u32 over = 0; !over;) {
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, "
        "p;}"
        : "=r"(over)
        : "r"(shared_address(barrier)), "r"(parity)
        : "memory");
  }
}

FUNCTION void start_copy(u32 target, const u8* source, int bytes, u64* barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(target),
      "l"(source), "r"(bytes), "r"(shared_address(barrier))
      : "memory");
}

/// Of lines of 128 bytes with swapped chunks, eight of which take 1024 bytes. Adding 1 to it moves
/// it by 16 bytes.
FUNCTION u64 descriptor(u32 address) {
  return (address >> 4) | 1ull << 16 | (1024ull >> 4) << 32 | 1ull << 62;
}

#define EIGHT(d, i)                                                                           \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), \
      "+f"(d[i + 6]), "+f"(d[i + 7])
#define SUMS(d)                                                                                   \
  EIGHT(d, 0), EIGHT(d, 8), EIGHT(d, 16), EIGHT(d, 24), EIGHT(d, 32), EIGHT(d, 40), EIGHT(d, 48), \
      EIGHT(d, 56)

/// Four warps multiply 64 x 16 by 16 x 128. Thread t of warp w gets, in sums[4 * j + 2 * r + c],
/// row 16 * w + t / 4 + 8 * r and column 8 * j + 2 * (t % 4) + c.
FUNCTION void start_product(float (&sums)[64], u64 left, u64 right, bool adds) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, "
      "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, "
      "%38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, "
      "%56, %57, %58, %59, %60, %61, %62, %63}, %64, %65, p, 1, 1, 0, 0;}"
      : SUMS(sums)
      : "l"(left), "l"(right), "r"((int)adds));
}

FUNCTION void begin_products(float (&sums)[64]) {
  asm volatile("wgmma.fence.sync.aligned;" : SUMS(sums)::"memory");
}

FUNCTION void finish_products(float (&sums)[64]) {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : SUMS(sums)::"memory");
}
