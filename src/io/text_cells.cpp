#include "io/text_cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "io/bytes.hpp"

namespace heddle::io {
namespace {

using namespace std::string_view_literals;

constexpr auto byte_order_mark = "\xef\xbb\xbf"sv;
constexpr auto no_break_space = "\xc2\xa0"sv;
constexpr auto minus_sign = "\xe2\x88\x92"sv;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view padding : {" "sv, "\t"sv, no_break_space}) {
      if (text.starts_with(padding)) text.remove_prefix(padding.size());
      if (text.ends_with(padding)) text.remove_suffix(padding.size());
    }
  }
  return text;
}

// These begin like a comment, but taking them for one would lose a row.
bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A"sv,   "#DIV/0!"sv, "#VALUE!"sv, "#REF!"sv, "#NUM!"sv,
                              "#NAME?"sv, "#NULL!"sv,  "#NV"sv,     "#WERT!"sv};
  return std::ranges::any_of(errors, [&](auto error) { return text.starts_with(error); });
}

std::string_view without_comment(std::string_view line) {
  if (const auto text = trimmed(line); text.starts_with('%') || text.starts_with("//")) return {};
  for (std::size_t at = line.find('#'); at != line.npos; at = line.find('#', at + 1)) {
    if ((at == 0 || is_blank(line[at - 1])) && !starts_with_spreadsheet_error(line.substr(at))) {
      return line.substr(0, at);
    }
  }
  return line;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

void Cell::fail(std::string_view complaint) const {
  std::string shown{text.substr(0, 40)};
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  fail_input("line {}, column {}: '{}' {}", line, column + 1, shown, complaint);
}

std::string_view decode_text(std::string_view bytes, std::string& storage) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    const auto order = bytes[0] == '\xff' ? std::endian::little : std::endian::big;
    std::u16string units;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
      units += static_cast<char16_t>(number_at(bytes, at, 2, order));
    }
    try {
      // The one recoding in the standard library that is neither deprecated nor tied to a locale.
      const std::u8string recoded = std::filesystem::path{units}.u8string();
      bytes = storage.assign(recoded.begin(), recoded.end());
    } catch (const std::system_error&) {
      fail_input("it is not valid UTF-16; save it as UTF-8");
    }
  }
  if (bytes.contains('\0')) fail_input("it is not text; save it as CSV in UTF-8");
  while (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  return bytes;
}

std::vector<Line> content_lines(std::string_view text) {
  std::vector<Line> lines;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view line = without_comment({text.begin(), end});
    // Old programs on Windows end a file with Ctrl-Z.
    if (trimmed(line).find_first_not_of(" \t,;\"\x1a") != line.npos)
      lines.push_back({number, line});
    text = {end, text.end()};
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  }
  return lines;
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool by_blanks = separator == ' ';
  for (std::size_t start = 0, end = 0; start < line.size(); start = ++end) {
    for (bool quoted = false; end < line.size(); ++end) {
      if (line[end] == '"') quoted = !quoted;
      if (!quoted && (by_blanks ? is_blank(line[end]) : line[end] == separator)) break;
    }
    std::string_view cell = trimmed(line.substr(start, end - start));
    if (by_blanks && cell.empty()) continue;
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<double> parse_number(std::string_view cell) {
  if (const auto value = parse_plain(cell)) return value;
  std::string plain{cell};
  if (cell.starts_with(minus_sign)) plain.replace(0, minus_sign.size(), 1, '-');
  if (cell.starts_with('+') && !cell.starts_with("+-")) plain.erase(0, 1);
  std::ranges::replace(plain, ',', '.');
  return parse_plain(plain);
}

bool marks_missing_value(std::string_view cell) {
  constexpr std::array marks{"NA"sv, "N/A"sv, "n/a"sv, "null"sv, "NULL"sv, "None"sv};
  return std::ranges::find(marks, cell) != marks.end() || starts_with_spreadsheet_error(cell);
}

}  // namespace heddle::io
