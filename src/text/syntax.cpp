#include "text/syntax.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "text/wording.hpp"

namespace heddle::text {
namespace {

constexpr std::string_view spaces = " \t\r\n";
// People put commas between parameters and a semicolon at the end.
constexpr std::string_view separators = " \t\r\n,;";
constexpr std::string_view word_ends = " \t\r\n,;=|";

std::string_view trim_end(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

}  // namespace

std::string_view trim(std::string_view text) {
  text = trim_end(text, spaces);
  return text.substr(text.empty() ? 0 : text.find_first_not_of(spaces));
}

std::string_view Scanner::stage_name() {
  skip_any(spaces);
  return word();
}

std::optional<Parameter> Scanner::parameter() {
  skip_any(separators);
  if (rest_.empty() || rest_.front() == '|') return std::nullopt;
  const std::string_view found = trim(rest_.substr(0, rest_.find('|')));
  Parameter result;
  result.name = word();
  skip_any(spaces);
  if (result.name.empty() || !skip('=')) {
    fail_input("expected NAME=VALUE, or '|' before another stage, but found {}", excerpt(found));
  }
  skip_any(spaces);
  result.is_file = skip('@');
  const auto quoted = quoted_value();
  result.value = quoted ? *quoted : bare_value();
  if (!result.is_file && result.value.starts_with('@')) {
    result.is_file = true;
    result.value.remove_prefix(1);
  }
  return result;
}

bool Scanner::skip(char expected) {
  const bool found = rest_.starts_with(expected);
  if (found) rest_.remove_prefix(1);
  return found;
}

void Scanner::skip_any(std::string_view characters) { take(rest_.find_first_not_of(characters)); }

std::string_view Scanner::take(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  return taken;
}

std::string_view Scanner::word() { return take(rest_.find_first_of(word_ends)); }

std::optional<std::string_view> Scanner::quoted_value() {
  if (!rest_.starts_with('"') && !rest_.starts_with('\'')) return std::nullopt;
  const std::size_t close = rest_.find(rest_.front(), 1);
  if (close == std::string_view::npos) fail_input("the quote in {} is not closed", excerpt(rest_));
  return take(close + 1).substr(1, close - 1);
}

// A value may hold spaces, so it ends only at a bar or at the word before the next equals sign.
std::string_view Scanner::bare_value() {
  std::size_t end = rest_.find_first_of("=|");
  if (end != std::string_view::npos && rest_[end] == '=') {
    end = trim_end(rest_.substr(0, end), spaces).find_last_of(separators) + 1;
  }
  return trim_end(take(end), separators);
}

}  // namespace heddle::text
