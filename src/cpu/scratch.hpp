// Memory that a thread keeps from call to call, and a way to write memory that it will not read
// soon.
#pragma once

#include <algorithm>
#include <cstring>

#include "cpu/per_thread.hpp"
#include "heddle/view.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace heddle::cpu {

enum class Scratch : std::uint8_t { first_block, second_block, buckets, whole_array };

template <Scratch Purpose>
View& held_by_thread() {
  struct Held {
    View bytes;
  };
  return per_thread<Held>().bytes;
}

/// Aligned to a cache line. It lasts until this thread asks for more for the same purpose.
template <class T, Scratch Purpose>
T* thread_memory(std::int64_t count) {
  View& held = held_by_thread<Purpose>();
  if (const std::int64_t needed = count * std::int64_t{sizeof(T)}; held.shape()[0] < needed) {
    held = {};
    held = allocate(DType::u8, {needed});
  }
  return reinterpret_cast<T*>(held.data());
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
