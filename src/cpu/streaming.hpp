// Moving memory into the cache early, and past it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace heddle::cpu {

template <class T>
[[gnu::always_inline]] inline void prefetch(const T* first, std::int64_t count) noexcept {
  for (std::int64_t i = 0; i < count; i += 64 / sizeof(T)) __builtin_prefetch(first + i);
}

/// Copies whole cache lines past the cache, which spares reading their old contents first.
inline void stream_lines(const void* from, void* to, std::int64_t bytes) noexcept {
#if defined(__x86_64__)
  for (std::int64_t i = 0; i < bytes / 16; ++i) {
    _mm_stream_si128(static_cast<__m128i*>(to) + i,
                     _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
  }
#else
  std::memcpy(to, from, bytes);
#endif
}

/// Likewise at any alignment.
inline void stream_bytes(const std::byte* from, std::byte* to, std::int64_t bytes) noexcept {
  const std::int64_t head =
      std::min<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % 64, bytes);
  const std::int64_t lines = (bytes - head) & -64;
  std::memcpy(to, from, head);
  stream_lines(from + head, to + head, lines);
  std::memcpy(to + head + lines, from + head + lines, bytes - head - lines);
}

/// Until this, other threads may not see what was streamed.
inline void finish_streaming() noexcept {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

}  // namespace heddle::cpu
