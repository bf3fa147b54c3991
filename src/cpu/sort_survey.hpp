// A first look at the keys: which bits vary, and whether they are in order already.
#pragma once

#include <vector>

#include "cpu/machine.hpp"
#include "cpu/sort_kernels.hpp"
#include "cpu/sort_records.hpp"

namespace heddle::cpu {

/// Stops as soon as the keys have shown that there is nothing to gain.
template <class R, class Source>
Survey<typename R::Key> survey(const Source source, Range range, const KeyOrder order,
                               std::int64_t threads) {
  using Key = typename R::Key;
  const auto look_at = R::kernels().survey;
  const auto are_alike = sort_kernels<Key>().are_alike;
  const auto look = [&](Range part) {
    constexpr std::int64_t longest = 2048;
    Survey<Key> found;
    Key gathered[longest + 1];
    // Each stretch starts with the last key of the one before.
    for (std::int64_t at = std::max(part.begin - 1, range.begin), stretch = 32; at + 1 < part.end;
         at += stretch, stretch = std::min(4 * stretch, longest)) {
      const std::int64_t count = std::min(stretch + 1, part.end - at);
      const Key* const keys = keys_of(source, {at, at + count}, gathered);
      const bool alike = found.varying == 0 && are_alike(keys, count);
      found.join(alike ? Survey<Key>{.ties = true} : look_at(keys, count, order));
      const auto counted = static_cast<Key>(order.counted);
      if (found.rises && found.falls && std::bit_width(found.varying) == std::bit_width(counted)) {
        found.varying = counted;
        break;
      }
    }
    return found;
  };
  if (threads == 1) return look(range);
  // Spare parts let the others take over from a thread that is late, or far from the keys.
  const std::int64_t count = 8 * threads;
  std::vector<Survey<Key>> parts(count);
  parallel_for(
      count, [&](std::int64_t index) { parts[index] = look(range.part(index, count)); }, threads);
  for (const auto& part : parts) parts[0].join(part);
  return parts[0];
}

}  // namespace heddle::cpu
