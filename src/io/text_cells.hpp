// The lines and cells of a table that is saved as text.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/disk.hpp"

namespace heddle::io {

struct Line {
  /// Counted from 1, as editors do.
  std::int64_t number;
  std::string_view text;
};

struct Cell {
  std::int64_t line;
  /// Counted from 0.
  std::size_t column;
  std::string_view text;

  /// Throws InputError that names its place and its text.
  [[noreturn]] void fail(std::string_view complaint) const;
};

/// The text without its byte order mark. UTF-16 is recoded into `storage`.
std::string_view decode_text(std::string_view bytes, std::string& storage);

/// The lines that hold more than a comment, spaces and separators, each without its comment.
std::vector<Line> content_lines(std::string_view text);

/// Replaces `cells` by those of a line, without quotes, padding and empty cells at the end. The
/// separator ' ' stands for any run of spaces and tabs.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// The cell's value, if all of it is one number, with a decimal point or comma.
std::optional<double> parse_number(std::string_view cell);

/// Whether the cell is what some program writes for a missing value, such as NA or #DIV/0!.
bool marks_missing_value(std::string_view cell);

/// Appends the shortest digits that read back as the same value, and writes a long text out.
template <class T>
void append_number(std::string& text, T value, char after, Output& output) {
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  text += after;
  if (text.size() < 1 << 16) return;
  output.write(text);
  text.clear();
}

}  // namespace heddle::io
