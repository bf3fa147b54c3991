#include "text/arguments.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/fail.hpp"
#include "heddle/files.hpp"
#include "text/wording.hpp"

namespace heddle::text {
namespace {

// In the order of the enumerators.
constexpr std::array<std::string_view, 2> axes{"x", "y"};

// One separator at the very end starts no further piece.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  text = trim(text);
  do {
    const std::size_t end = std::min(text.find(separator), text.size());
    pieces.push_back(trim(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  } while (!text.empty());
  return pieces;
}

double read_number(std::string_view text) {
  if (text.empty()) fail_input("a number is missing");
  std::string_view digits = trim(text);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error == std::errc::result_out_of_range) fail_input("{} is out of range", excerpt(text));
  if (error == std::errc{} && stop == end) return value;
  std::string_view hint;
  if (error == std::errc{} && *stop == ',') hint = "; the decimal mark is a point";
  if (error == std::errc{} && *stop <= ' ') hint = "; put ',' between numbers, '|' between stages";
  fail_input("{} is not a number{}", excerpt(text), hint);
}

std::vector<float> read_list(std::string_view text) {
  std::vector<float> values;
  for (const auto piece : split(text, ',')) {
    values.push_back(static_cast<float>(read_number(piece)));
  }
  return values;
}

Kernel read_rows(std::string_view text) {
  std::vector<float> weights;
  std::int64_t height = 0;
  std::int64_t width = 0;
  for (const auto piece : split(text, ';')) {
    const std::vector<float> row = read_list(piece);
    if (++height == 1) width = std::ssize(row);
    if (std::ssize(row) != width) {
      fail_input("row {} has {} weights, but row 1 has {}", height, row.size(), width);
    }
    weights.append_range(row);
  }
  return {height, width, std::move(weights)};
}

Kernel read_kernel_file(std::string_view path) {
  const std::vector<Page> pages = read_file(path);
  if (pages.size() != 1) fail_input("{} has {} pages, but a kernel has one", path, pages.size());
  const Shape& shape = pages[0].samples.shape();
  if (shape[2] != 1 || shape[3] != 1 || shape.size() > max_kernel_weights) {
    fail_input("{} is {}, but a kernel has rows, columns and at most {} weights", path,
               to_string(shape), max_kernel_weights);
  }
  const View values = convert(pages[0].samples, DType::f32);
  std::vector<float> weights(shape.size());
  for (std::int64_t i = 0; i < shape.size(); ++i) {
    const auto offset = i / shape[1] * values.strides()[0] + i % shape[1] * values.strides()[1];
    std::memcpy(&weights[i], values.data() + offset, sizeof(float));
  }
  if (shape.rank() == 1) return {1, shape[0], std::move(weights)};
  return {shape[0], shape[1], std::move(weights)};
}

template <class Enum>
Enum read_choice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) fail_input("{} is unknown; {}", excerpt(text), advice(text, choices));
  return static_cast<Enum>(found - choices.begin());
}

}  // namespace

Arguments::Arguments(std::string_view stage, std::span<const std::string_view> known,
                     Scanner& scanner)
    : stage_(stage) {
  try {
    while (const auto parameter = scanner.parameter()) {
      const std::string_view name = parameter->name;
      if (std::ranges::find(known, name) == known.end()) {
        fail_input("unknown parameter {}; {}", excerpt(name),
                   known.empty() ? "this stage takes none" : advice(name, known));
      }
      if (parameter->value.empty()) fail_input("{}= has no value", name);
      if (parameter->is_file && name != "kernel") fail_input("{}= cannot come from a file", name);
      if (!given_.emplace(name, *parameter).second) fail_input("{}= is given twice", name);
    }
  } catch (const InputError& error) {
    fail_input("{}: {}", stage_, error.what());
  }
}

template <class Reader>
auto Arguments::read(std::string_view name, const Reader& reader) const {
  if (!has(name)) fail_input("{}: {}= is missing", stage_, name);
  try {
    return reader(given_.at(name).value);
  } catch (const InputError& error) {
    fail_input("{}: {}: {}", stage_, name, error.what());
  }
}

double Arguments::number(std::string_view name) const { return read(name, read_number); }

float Arguments::single(std::string_view name) const { return static_cast<float>(number(name)); }

std::int64_t Arguments::whole(std::string_view name) const {
  return read(name, [](std::string_view text) {
    const double value = read_number(text);
    if (value != std::trunc(value)) fail_input("{} is not a whole number", excerpt(text));
    if (std::abs(value) > 0x1p53) fail_input("{} is out of range", excerpt(text));
    return static_cast<std::int64_t>(value);
  });
}

std::vector<float> Arguments::list(std::string_view name) const { return read(name, read_list); }

Kernel Arguments::kernel() const {
  return read("kernel", [this](std::string_view text) {
    return given_.at("kernel").is_file ? read_kernel_file(text) : read_rows(text);
  });
}

Axis Arguments::axis() const {
  return read("axis", [](std::string_view text) { return read_choice<Axis>(text, axes); });
}

Border Arguments::border() const {
  if (!has("border")) return Border::mirror;
  return read("border",
              [](std::string_view text) { return read_choice<Border>(text, border_names); });
}

}  // namespace heddle::text
