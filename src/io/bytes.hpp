// Reading the bytes of a file without running past its end.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "heddle/view.hpp"

namespace heddle::io {

[[noreturn]] inline void fail_truncated() { fail_input("the file is truncated"); }

/// The memory of a dense host view.
inline std::string_view bytes_of(const ConstView& dense) {
  return {reinterpret_cast<const char*>(dense.data()), static_cast<std::size_t>(dense.bytes())};
}

inline std::vector<std::byte> copy_bytes(const void* data, std::size_t size) {
  return {static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + size};
}

/// Like substr, but all `count` bytes must be there.
inline std::string_view bytes_at(std::string_view bytes, std::uint64_t first, std::uint64_t count) {
  if (first > bytes.size() || count > bytes.size() - first) fail_truncated();
  return bytes.substr(first, count);
}

/// The unsigned number in the `count` bytes, four at most, from `first` on.
inline std::uint32_t number_at(std::string_view bytes, std::uint64_t first, std::uint64_t count,
                               std::endian order = std::endian::little) {
  const std::string_view digits = bytes_at(bytes, first, count);
  std::uint32_t number = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const char digit = digits[order == std::endian::big ? i : count - 1 - i];
    number = number << 8 | static_cast<std::uint8_t>(digit);
  }
  return number;
}

/// Sample `index` of a row of `bits`-bit samples, packed with the most significant bit first.
inline std::uint32_t packed_sample(const void* row, std::int64_t index, int bits) {
  const auto* bytes = static_cast<const std::uint8_t*>(row);
  const std::int64_t end = (index + 1) * bits;
  std::uint64_t window = 0;
  for (std::int64_t i = index * bits / 8; i * 8 < end; ++i) window = window << 8 | bytes[i];
  return static_cast<std::uint32_t>(window >> (-end & 7) & ((std::uint64_t{1} << bits) - 1));
}

}  // namespace heddle::io
