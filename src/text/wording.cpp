#include "text/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/ascii.hpp"

namespace heddle::text {
namespace {

constexpr std::size_t longest_excerpt = 40;

// Insertions, deletions, replacements and swaps of neighbours that turn `typed` into `known`.
std::size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector cost(typed.size() + 1, std::vector<std::size_t>(known.size() + 1));
  const auto same = [&](std::size_t i, std::size_t j) {
    return lower_case(typed[i - 1]) == known[j - 1];
  };
  for (std::size_t i = 0; i <= typed.size(); ++i) {
    for (std::size_t j = 0; j <= known.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string excerpt(std::string_view text) {
  std::size_t length = std::min(text.size(), longest_excerpt);
  const auto continues_character = [](char c) { return (c & 0xc0) == 0x80; };
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string shown{text.substr(0, length)};
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  // Text copied from a web page has these, and they look like the space that was meant.
  constexpr std::string_view no_break_space = "\xc2\xa0";
  for (auto at = shown.find(no_break_space); at != std::string::npos;
       at = shown.find(no_break_space)) {
    shown.replace(at, no_break_space.size(), "<no-break space>");
  }
  return fmt::format("'{}{}'", shown, length < text.size() ? "..." : "");
}

std::string advice(std::string_view word, std::span<const std::string_view> choices) {
  word = word.substr(0, longest_excerpt);
  const auto distance = [&](std::string_view choice) { return edit_distance(word, choice); };
  const std::string_view nearest = std::ranges::min(choices, {}, distance);
  // Two fifths of the letters lets 'gauss' find 'gaussian', and keeps 'z' from finding 'x'.
  if (5 * distance(nearest) <= 2 * std::max(word.size(), nearest.size())) {
    return fmt::format("did you mean '{}'?", nearest);
  }
  return fmt::format("use one of {}", fmt::join(choices, ", "));
}

}  // namespace heddle::text
