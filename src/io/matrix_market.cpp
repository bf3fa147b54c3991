// Matrix Market files, as NIST's exchange format describes them. Every kind is read as dense.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/ascii.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/samples.hpp"
#include "io/text_cells.hpp"

namespace heddle::io {
namespace {

using Cells = std::vector<std::string_view>;

constexpr double max_elements = 2e9;

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

struct Banner {
  bool sparse;
  bool pattern;
  DType dtype;
  Symmetry symmetry;
};

std::size_t choice(std::string_view word, std::initializer_list<std::string_view> known) {
  const auto* found = std::ranges::find(known, word);
  if (found == known.end())
    fail_input("the first line has '{}' in place of {}", word.substr(0, 40),
               fmt::join(known, " or "));
  return found - known.begin();
}

Banner read_banner(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string line = lower_case(text.substr(0, text.find_first_of("\r\n")));
  Cells words;
  split_cells(line, ' ', words);
  if (words.size() < 5 || !words[0].ends_with("%matrixmarket")) {
    fail_input("it must begin with a line such as '%%MatrixMarket matrix array real general'");
  }
  choice(words[1], {"matrix"});
  const bool sparse = choice(words[2], {"array", "coordinate"}) == 1;
  constexpr std::array dtypes{DType::f64, DType::f64,  DType::i64,
                              DType::i64, DType::c128, DType::f64};
  const std::size_t field =
      choice(words[3], {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
  if (words[3] == "pattern" && !sparse) fail_input("a pattern must be in coordinate form");
  return {sparse, words[3] == "pattern", dtypes[field],
          static_cast<Symmetry>(
              choice(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"}))};
}

/// One line, split into as many numbers as it must have.
class Entry {
 public:
  void read(const Line& line, std::size_t count) {
    line_ = line.number;
    split_cells(line.text, ' ', cells_);
    if (cells_.size() != count)
      fail_input("line {} has {} numbers instead of {}", line_, cells_.size(), count);
  }

  [[nodiscard]] std::int64_t whole(std::size_t column, std::int64_t least,
                                   std::int64_t most) const {
    const Cell cell = at(column);
    const std::string_view digits = cell.text.substr(cell.text.starts_with('+'));
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end()) cell.fail("is not a whole number of 64 bits");
    if (value < least || value > most) cell.fail(fmt::format("is not from {} to {}", least, most));
    return value;
  }

  template <class T>
  [[nodiscard]] T value(std::size_t column) const {
    if constexpr (ComplexElement<T>) {
      return {real(column), real(column + 1)};
    } else if constexpr (std::is_integral_v<T>) {
      return whole(column, -std::numeric_limits<T>::max(), std::numeric_limits<T>::max());
    } else {
      return real(column);
    }
  }

 private:
  [[nodiscard]] Cell at(std::size_t column) const { return {line_, column, cells_[column]}; }

  [[nodiscard]] double real(std::size_t column) const {
    if (cells_[column].contains(','))
      at(column).fail("has a comma; the format takes decimal points only");
    if (const auto number = parse_number(cells_[column])) return *number;
    // Fortran writes 1.5D+02.
    std::string text = lower_case(cells_[column]);
    std::ranges::replace(text, 'd', 'e');
    if (const auto number = parse_number(text)) return *number;
    at(column).fail("is not a number");
  }

  std::int64_t line_ = 0;
  Cells cells_;
};

template <class T>
void add_to(T& sum, T value) {
  if constexpr (std::is_integral_v<T>) {
    if (__builtin_add_overflow(sum, value, &sum))
      fail_input("repeated entries add up to more than 64 bits");
  } else {
    // Adding to the initial 0 would lose the sign of -0.
    sum = sum == T{} ? value : sum + value;
  }
}

template <class T>
View read_entries(const Banner& banner, const Shape& shape, std::span<const Line> lines) {
  View matrix = allocate(dtype_of<T>, shape);
  const std::span cells = elements<T>(matrix);
  std::ranges::fill(cells, T{});
  const std::size_t indices = banner.sparse ? 2 : 0;
  const std::size_t parts = banner.pattern ? 0 : (ComplexElement<T> ? 2 : 1);
  // An array lists columns, of a symmetric matrix from the diagonal down.
  const auto first_row = [&](std::int64_t column) {
    return banner.symmetry == Symmetry::general ? 0 : column + (banner.symmetry == Symmetry::skew);
  };
  std::int64_t row = first_row(0);
  std::int64_t column = 0;
  Entry entry;
  for (const Line& line : lines) {
    entry.read(line, indices + parts);
    if (banner.sparse) {
      row = entry.whole(0, 1, shape[0]) - 1;
      column = entry.whole(1, 1, shape[1]) - 1;
    }
    T value = banner.pattern ? T{1} : entry.value<T>(indices);
    add_to(cells[row * shape[1] + column], value);
    if (banner.symmetry != Symmetry::general && row != column) {
      if constexpr (ComplexElement<T>)
        value = banner.symmetry == Symmetry::hermitian ? std::conj(value) : value;
      add_to(cells[column * shape[1] + row], banner.symmetry == Symmetry::skew ? -value : value);
    }
    if (++row == shape[0]) row = first_row(++column);
  }
  return matrix;
}

std::vector<Picture> decode_matrix_market(const View& file) {
  std::string recoded;
  const std::string_view text = decode_text(bytes_of(file), recoded);
  const Banner banner = read_banner(text);
  const std::vector<Line> lines = content_lines(text);
  if (lines.empty()) fail_truncated();
  Entry sizes;
  sizes.read(lines.front(), banner.sparse ? 3 : 2);
  const auto size = [&](std::size_t column) {
    return sizes.whole(column, 0, std::int64_t{1} << 40);
  };
  const std::int64_t rows = size(0);
  const std::int64_t columns = size(1);
  if (static_cast<double>(rows) * static_cast<double>(columns) > max_elements) {
    fail_input("as a dense matrix, {}x{} is past the limit of {:.0f} elements", rows, columns,
               max_elements);
  }
  if (banner.symmetry != Symmetry::general && rows != columns)
    fail_input("it is {}x{}, but only a square matrix has symmetry", rows, columns);
  const std::int64_t listed =
      banner.sparse ? size(2)
      : banner.symmetry == Symmetry::general
          ? rows * columns
          : rows * (rows + (banner.symmetry == Symmetry::skew ? -1 : 1)) / 2;
  const auto entries = std::span{lines}.subspan(1);
  if (std::ssize(entries) != listed) {
    fail_input("line {} calls for {} entries, one a line, but {} follow", lines.front().number,
               listed, entries.size());
  }
  const auto read = banner.dtype == DType::f64   ? read_entries<double>
                    : banner.dtype == DType::i64 ? read_entries<std::int64_t>
                                                 : read_entries<std::complex<double>>;
  return {{read(banner, {rows, columns}, entries)}};
}

void encode_matrix_market(std::span<const Picture> pictures, Output& output) {
  const View& matrix = pictures.front().pixels;
  const Shape& shape = matrix.shape();
  visit_dtype(matrix.dtype(), [&]<class T>(T value) {
    std::string text = fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                                   ComplexElement<T>       ? "complex"
                                   : std::is_integral_v<T> ? "integer"
                                                           : "real",
                                   shape[0], shape[1]);
    for (std::int64_t i = 0; i < shape.size(); ++i) {
      std::memcpy(&value, matrix.data() + (i % shape[0] * shape[1] + i / shape[0]) * sizeof value,
                  sizeof value);
      if constexpr (ComplexElement<T>) {
        append_number(text, value.real(), ' ', output);
        append_number(text, value.imag(), '\n', output);
      } else {
        append_number(text, value, '\n', output);
      }
    }
    output.write(text);
  });
}

}  // namespace

const Codec matrix_market_codec{decode_matrix_market, encode_matrix_market};

}  // namespace heddle::io
