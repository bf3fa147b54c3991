// Memory that a thread keeps from call to call.
#pragma once

#include "cpu/per_thread.hpp"
#include "heddle/view.hpp"

namespace heddle::cpu {

enum class Scratch : std::uint8_t {
  first_block,
  second_block,
  buckets,
  keys,
  tags,
  bins,
  whole_array
};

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

}  // namespace heddle::cpu
