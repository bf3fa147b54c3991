// Tables of numbers as text. Where a file could mean two things, reading it fails.
#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/samples.hpp"
#include "io/text_cells.hpp"

namespace heddle::io {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::string_view digits = "0123456789";

bool is_number(std::string_view cell) { return parse_number(cell).has_value(); }
bool is_digits(std::string_view text) { return text.find_first_not_of(digits) == text.npos; }

bool is_word(std::string_view cell) {
  const auto is_letter = [](unsigned char c) { return (c | 32) - 'a' + 0u < 26 || c > 127; };
  const std::size_t letter = std::ranges::find_if(cell, is_letter) - cell.begin();
  return letter < std::min(cell.size(), cell.find_first_of(digits)) && !is_number(cell) &&
         !marks_missing_value(cell);
}

Cells cells_of(const Line& line, char separator) {
  Cells cells;
  split_cells(line.text, separator, cells);
  return cells;
}

std::size_t leading_gaps(const Cells& cells) {
  return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

/// Whether a line such as "1, ,2" has an empty cell, which splitting at blanks would close up.
bool has_inner_gap(const Line& line) {
  return std::ranges::any_of(std::string_view{",\t"}, [&](char separator) {
    const Cells cells = cells_of(line, separator);
    return std::ranges::count(cells, "") > static_cast<std::ptrdiff_t>(leading_gaps(cells));
  });
}

/// The empty columns that a spreadsheet writes to the left of a table.
std::size_t left_margin(std::span<const Line> lines, char separator) {
  std::size_t margin = leading_gaps(cells_of(lines.front(), separator));
  for (auto line = lines.begin(); margin > 0 && line != lines.end(); ++line) {
    margin = std::min(margin, leading_gaps(cells_of(*line, separator)));
  }
  return margin;
}

/// The separator that finds the most numbers. Titles mislead, so the last lines decide.
char find_separator(std::span<const Line> lines) {
  char best = ',';
  std::int64_t most = 0;
  for (const char separator : {';', ',', '\t', ' '}) {
    std::int64_t numbers = 0;
    for (const Line& line : lines.last(std::min<std::size_t>(lines.size(), 8))) {
      // Splitting at runs of tabs instead would close up the gaps of missing values.
      if (separator != ',' && !line.text.contains(separator)) continue;
      if (separator == ' ' && has_inner_gap(line)) continue;
      const Cells cells = cells_of(line, separator);
      if (separator != ',' && cells.size() == 1 && line.text.contains(',')) continue;
      const std::size_t found = std::ranges::count_if(cells, is_number);
      // A line that splits cleanly counts for more: "1,5;2,5" has two numbers at its commas too.
      numbers += found + leading_gaps(cells) == cells.size() ? 2 * found : found;
    }
    if (numbers > most) best = separator;
    most = std::max(most, numbers);
  }
  return best;
}

/// A row of words, or a title such as "Kernel 3 x 3" that is not as wide as the table.
bool is_heading(const Cells& cells, std::size_t columns) {
  if (std::ranges::none_of(cells, is_number)) return std::ranges::any_of(cells, is_word);
  return is_word(cells.front()) && cells.size() != columns;
}

/// Reads cells, and watches that a comma in them can only be the decimal mark.
class NumberReader {
 public:
  double read(const Cell& cell) {
    const std::optional<double> value = parse_number(cell.text);
    if (!value) cell.fail("is not a number; write nan for a missing value");
    if (std::abs(*value) >= 0x1p53) require_exact(cell, *value);
    has_point_ = has_point_ || cell.text.contains('.');
    if (const std::size_t comma = cell.text.find(','); comma != cell.text.npos) {
      if (!first_comma_) first_comma_ = cell;
      const bool may_group = cell.text.size() == comma + 4 && std::abs(*value) >= 1 &&
                             std::abs(*value) < 1000 && is_digits(cell.text.substr(comma + 1));
      comma_is_decimal_ = comma_is_decimal_ || !may_group;
    }
    return *value;
  }

  void finish() const {
    if (first_comma_ && (has_point_ || !comma_is_decimal_)) {
      first_comma_->fail("is ambiguous; use decimal points and no thousands separators");
    }
  }

 private:
  static void require_exact(const Cell& cell, double value) {
    const std::string_view magnitude = cell.text.substr(cell.text.starts_with('-'));
    if (magnitude.size() <= 20 && is_digits(magnitude) &&
        magnitude != fmt::format("{:.0f}", std::abs(value))) {
      cell.fail("would be rounded, as text is read as f64; use .npy for 64-bit integers");
    }
  }

  std::optional<Cell> first_comma_;
  bool comma_is_decimal_ = false;
  bool has_point_ = false;
};

void require_plain_heading(const Line& heading, std::span<const Line> rows, char separator,
                           std::size_t margin) {
  const Cells names = cells_of(heading, separator);
  const std::size_t columns = cells_of(rows.front(), separator).size();
  if (names.size() == columns && names[margin].empty()) {
    fail_input("line {}: column {} has no name and may be a row index; name or remove it",
               heading.number, margin + 1);
  }
  const auto separators = std::ranges::count(rows.front().text, separator);
  if (separator != ' ' && names.size() > columns && separators + 1 >= std::ssize(names)) {
    Cell{rows.front().number, columns, ""}.fail("is not a number; write nan for a missing value");
  }
  const auto may_be_one_number = [](const Line& row) { return is_number(row.text); };
  if (separator == ',' && names.size() == 1 && columns == 2 &&
      std::ranges::all_of(rows, may_be_one_number)) {
    Cell{rows.front().number, 0, rows.front().text}.fail(
        "may be one number or two; use decimal points, or name both columns");
  }
}

std::vector<Picture> decode_table(const View& file) {
  std::string recoded;
  const std::string_view text = decode_text(bytes_of(file), recoded);
  if (text.starts_with("%%MatrixMarket")) fail_input("it is in Matrix Market format, not a table");
  const std::vector<Line> lines = content_lines(text);
  if (lines.empty()) fail_input("there are no numbers in it");
  const char separator = find_separator(lines);
  const std::size_t last_width = cells_of(lines.back(), separator).size();
  const auto first_row = std::ranges::find_if_not(
      lines, [&](const Line& line) { return is_heading(cells_of(line, separator), last_width); });
  const std::span rows{first_row, lines.end()};
  if (rows.empty()) fail_input("there is no row of numbers in it");
  const bool headed = first_row != lines.begin();
  // An empty column that has a name is one of missing values.
  const bool named = headed && cells_of(first_row[-1], separator).size() == last_width;
  const std::size_t margin = left_margin({first_row - named, lines.end()}, separator);
  if (headed) require_plain_heading(first_row[-1], rows, separator, margin);

  Cells cells = cells_of(rows.front(), separator);
  const std::size_t columns = cells.size();
  if (rows.size() == 1 && separator == ';' &&
      std::ranges::all_of(cells, [](auto cell) { return cell.contains(','); })) {
    fail_input("line {} may be one row or several; use decimal points and a line for each row",
               rows.front().number);
  }
  // A table that cannot be full is bound to fail below, and must not ask for much memory first.
  const auto size =
      static_cast<std::int64_t>(std::min(rows.size() * (columns - margin), text.size()));
  const View table = allocate(DType::f64, {size});
  double* out = elements<double>(table).data();
  NumberReader numbers;
  for (const Line& row : rows) {
    split_cells(row.text, separator, cells);
    for (std::size_t column = margin; column < std::min(columns, cells.size()); ++column) {
      *out++ = numbers.read({row.number, column, cells[column]});
    }
    if (cells.size() != columns) {
      fail_input("line {} has {} columns, but line {} has {}", row.number, cells.size(),
                 rows.front().number, columns);
    }
  }
  numbers.finish();
  return {{table.reshape({std::ssize(rows), static_cast<std::int64_t>(columns - margin)})}};
}

template <char separator>
void encode_table(std::span<const Picture> pictures, Output& output) {
  const View& table = pictures.front().pixels;
  const Shape& shape = table.shape();
  if (shape.size() == 0) fail_input("a table cannot hold an empty array; write .npy");
  std::string text;
  visit_real(table.dtype(), [&](auto value) {
    for (std::int64_t i = 0; i < shape.size(); ++i) {
      std::memcpy(&value, table.data() + i * sizeof value, sizeof value);
      append_number(text, value, (i + 1) % shape[1] == 0 ? '\n' : separator, output);
    }
  });
  output.write(text);
}

}  // namespace

const Codec csv_codec{decode_table, encode_table<','>};
const Codec tsv_codec{decode_table, encode_table<'\t'>};
const Codec txt_codec{decode_table, encode_table<' '>};

}  // namespace heddle::io
