// Keys with their values, as the caller has them and as the sort keeps them.
#pragma once

#include <algorithm>
#include <bit>

#include "cpu/line.hpp"
#include "cpu/scratch.hpp"
#include "cpu/sort_kernels.hpp"
#include "cpu/streaming.hpp"

namespace heddle::cpu {

struct NoValue {};

/// Packed, so that the scratch memory is no larger than the data.
template <class KeyBits, class ValueBits, bool IsFloating>
struct [[gnu::packed, gnu::aligned(4)]] Record {
  using Key = KeyBits;
  using Value = ValueBits;
  static constexpr bool floating = IsFloating;
  static constexpr bool has_value = !std::is_same_v<Value, NoValue>;

  static const auto& kernels() {
    using Float = std::conditional_t<sizeof(Key) == 4, float, double>;
    return sort_kernels<std::conditional_t<floating, Float, Key>>();
  }

  Key key;
  [[no_unique_address]] Value value;
};

/// The caller's arrays. Without `values` each is its own index, and without `keys` none is kept.
template <class R>
struct SplitRecords {
  [[nodiscard]] typename R::Key key(std::int64_t i) const noexcept { return keys[i]; }
  [[nodiscard]] const typename R::Key* dense_keys() const noexcept { return keys.dense(); }
  R operator[](std::int64_t i) const noexcept {
    if constexpr (R::has_value) {
      return {keys[i], values.first ? values[i] : static_cast<typename R::Value>(i)};
    } else {
      return {keys[i], {}};
    }
  }

  void read(std::int64_t at, R* records, std::int64_t count) const noexcept {
    if constexpr (R::has_value) {
      if (const auto* const from = keys.dense(); from && values.dense()) {
        const auto* const carried = values.dense();
        for (std::int64_t i = 0; i < count; ++i) {
          records[i].key = from[at + i];
          records[i].value = carried[at + i];
        }
        return;
      }
    }
    const SplitRecords own = *this;
    for (std::int64_t i = 0; i < count; ++i) {
      records[i].key = own.keys[at + i];
      records[i].value = own[at + i].value;
    }
  }

  [[gnu::always_inline]] void fetch(std::int64_t at, std::int64_t count,
                                    bool with_values) const noexcept {
    if (keys.dense()) prefetch(keys.dense() + at, count);
    if constexpr (R::has_value) {
      if (with_values && values.dense()) prefetch(values.dense() + at, count);
    }
  }

  void write(std::int64_t at, const R* records, std::int64_t count,
             bool streamed = false) const noexcept {
    if (keys.first)
      write_one(keys.from(at), count, streamed, [&](std::int64_t i) { return records[i].key; });
    if constexpr (R::has_value)
      write_one(values.from(at), count, streamed, [&](std::int64_t i) { return records[i].value; });
  }

  Line<typename R::Key> keys;
  Line<typename R::Value> values;

 private:
  template <class T, class Member>
  static void write_one(Line<T> line, std::int64_t count, bool streamed,
                        const Member& member_of) noexcept {
    const auto member = [&](std::int64_t i) {
      T value = member_of(i);
      // GCC would gather these into vectors through the stack, which takes five times as long.
      if constexpr (sizeof(R) == 12) asm("" : "+r"(value));
      return value;
    };
    T* const dense = line.dense();
    std::int64_t i = 0;
    if (constexpr std::int64_t run = 256 / sizeof(T); dense && streamed) {
      for (; i < count && reinterpret_cast<std::uintptr_t>(dense + i) % 64 != 0; ++i)
        dense[i] = member(i);
      for (T lines[run]; i + run <= count; i += run) {
        for (std::int64_t j = 0; j < run; ++j) lines[j] = member(i + j);
        stream_lines(lines, dense + i, sizeof lines);
      }
    }
    for (; dense && i < count; ++i) dense[i] = member(i);
    for (; i < count; ++i) line.set(i, member(i));
  }
};

/// Scratch memory that starts on a cache line.
template <class R>
struct Records {
  [[nodiscard]] typename R::Key key(std::int64_t i) const noexcept { return first[i].key; }
  [[nodiscard]] const typename R::Key* dense_keys() const noexcept {
    return R::has_value ? nullptr
                        : static_cast<const typename R::Key*>(static_cast<const void*>(first));
  }
  R operator[](std::int64_t i) const noexcept { return first[i]; }

  [[gnu::always_inline]] void fetch(std::int64_t at, std::int64_t count,
                                    bool /*with_values*/) const noexcept {
    prefetch(first + at, count);
  }

  /// `streamed` is for whole cache lines only.
  void write(std::int64_t at, const R* records, std::int64_t count,
             bool streamed = false) const noexcept {
    streamed ? stream_lines(records, first + at, count * sizeof(R))
             : void(std::memcpy(first + at, records, count * sizeof(R)));
  }

  R* first;
};

/// Indices [begin, end).
struct Range {
  std::int64_t begin;
  std::int64_t end;

  [[nodiscard]] std::int64_t count() const noexcept { return end - begin; }
  [[nodiscard]] Range part(std::int64_t index, std::int64_t parts) const noexcept {
    return {begin + count() * index / parts, begin + count() * (index + 1) / parts};
  }
};

/// The keys of a range side by side: where they are, or else in `room`.
template <class Source, class Key>
const Key* keys_of(const Source source, Range range, Key* room) {
  if (const Key* const dense = source.dense_keys()) return dense + range.begin;
  for (std::int64_t i = 0; i < range.count(); ++i) room[i] = source.key(range.begin + i);
  return room;
}

/// The bits of a rank from `first` up to `end`, outside which all ranks are alike.
struct BitSpan {
  int first;
  int end;

  template <class Bits>
  static BitSpan of(Bits varying) noexcept {
    return varying == 0
               ? BitSpan{0, 0}
               : BitSpan{std::countr_zero(varying), static_cast<int>(std::bit_width(varying))};
  }
  [[nodiscard]] int count() const noexcept { return end - first; }
};

inline int log2_of(std::int64_t count) noexcept {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) - 1;
}

}  // namespace heddle::cpu
