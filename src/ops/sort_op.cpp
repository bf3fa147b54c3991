#include "ops/sort_op.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace heddle {
namespace {

bool is_unsigned(DType dtype) { return dtype <= DType::u64; }

void require_line(std::string_view op, std::string_view name, const ConstView& view) {
  if (view.shape().rank() != 1)
    fail_input("{}: the {} must have one axis, not the shape {}", op, name,
               to_string(view.shape()));
}

void require_keys(std::string_view op, const ConstView& keys) {
  require_line(op, "keys", keys);
  if (size_of(keys.dtype()) < 4 || is_complex(keys.dtype())) {
    fail_input("{}: keys are integers or floats of 32 or 64 bits, not {}", op,
               name_of(keys.dtype()));
  }
}

void require_output_like(std::string_view op, const ConstView& input, const View& output) {
  if (input.shape() != output.shape() || input.dtype() != output.dtype()) {
    fail_input("{}: the input is {} {}, but its output is {} {}", op, to_string(input.shape()),
               name_of(input.dtype()), to_string(output.shape()), name_of(output.dtype()));
  }
  require_writable(op, output);
}

void require_integers_up_to(std::string_view op, const View& output, std::int64_t largest) {
  const DType dtype = output.dtype();
  if (size_of(dtype) < 4 || dtype > DType::i64)
    fail_input("{}: the output must be integers of 32 or 64 bits, not {}", op, name_of(dtype));
  if (size_of(dtype) == 4 && largest >= std::int64_t{1} << (dtype == DType::u32 ? 32 : 31)) {
    fail_input("{}: {} cannot hold {}; use 64 bits", op, name_of(dtype), largest);
  }
  require_writable(op, output);
}

}  // namespace

KeyOrder::KeyOrder(DType dtype, const SortOptions& options) {
  const int width = 8 * static_cast<int>(size_of(dtype));
  const auto below = [](int bit) {
    return bit == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bit) - 1;
  };
  flipped = (is_unsigned(dtype) ? 0 : std::uint64_t{1} << (width - 1)) ^
            (options.descending ? below(width) : 0);
  counted = below(options.end_bit.value_or(width)) & ~below(options.first_bit);
}

bool SortOp::is_spoilt(const ConstView& input) const noexcept {
  const auto spoils = [&](const std::optional<View>& output, const ConstView* own) {
    return output && may_share_elements(input, *output) &&
           !(own == &input && is_same_view(input, *output));
  };
  return spoils(sorted_keys, &keys) || spoils(sorted_values, values ? &*values : nullptr);
}

std::string_view name_of(SearchOp::Kind kind) noexcept {
  constexpr std::array<std::string_view, 3> names{"lower_bound", "upper_bound", "bounds"};
  return names[static_cast<std::size_t>(kind)];
}

SortOp validated(SortOp op) {
  const std::string_view name = op.sorted_keys ? "sort" : "argsort";
  require_keys(name, op.keys);
  const int width = 8 * static_cast<int>(size_of(op.keys.dtype()));
  const int first = op.options.first_bit;
  const int end = op.options.end_bit.value_or(width);
  if (first < 0 || first > end || end > width)
    fail_input("{}: bits {} to {} do not lie in a key of {}", name, first, end, width);
  if (end - first < width && !is_unsigned(op.keys.dtype()))
    fail_input("{}: a range of bits needs unsigned keys, not {}", name, name_of(op.keys.dtype()));
  if (op.sorted_keys) require_output_like(name, op.keys, *op.sorted_keys);
  if (!op.sorted_values) return op;

  const ConstView& values = op.values ? *op.values : *op.sorted_values;
  const std::string_view noun = op.values ? "values" : "indices";
  require_line(name, noun, values);
  if (values.shape()[0] != op.count())
    fail_input("{}: there are {} keys, but {} {}", name, op.count(), values.shape()[0], noun);
  if (!op.values) {
    require_integers_up_to(name, *op.sorted_values, op.count() - 1);
    return op;
  }
  if (const std::int64_t bytes = size_of(values.dtype()); bytes != 4 && bytes != 8)
    fail_input("sort: values have 4 or 8 bytes, which {} has not", name_of(values.dtype()));
  require_output_like(name, values, *op.sorted_values);
  if (may_share_elements(*op.sorted_keys, *op.sorted_values))
    fail_input("sort: its two outputs overlap");
  return op;
}

ScanOp validated(ScanOp op) {
  const DType dtype = op.input.dtype();
  require_line("scan", "input", op.input);
  if (is_complex(dtype))
    fail_input("scan: the elements must be real numbers, not {}", name_of(dtype));
  require_output_like("scan", op.input, op.output);
  if (!op.total) return op;
  if (op.total->shape().size() != 1 || op.total->dtype() != dtype) {
    fail_input("scan: the total is one {}, not {} {}", name_of(dtype), to_string(op.total->shape()),
               name_of(op.total->dtype()));
  }
  if (may_share_elements(*op.total, op.output))
    fail_input("scan: the total lies within the output");
  return op;
}

SearchOp validated(SearchOp op) {
  const std::string_view name = name_of(op.kind);
  const DType dtype = op.sorted.dtype();
  const Shape& shape = op.output.shape();
  require_keys(name, op.sorted);
  require_integers_up_to(name, op.output, op.sorted.shape()[0]);
  if (op.queries) {
    require_line(name, "queries", *op.queries);
    if (op.queries->dtype() != dtype)
      fail_input("{}: the keys are {}, but the queries are {}", name, name_of(dtype),
                 name_of(op.queries->dtype()));
    if (shape != op.queries->shape())
      fail_input("{}: there are {} queries, but the output is {}", name, op.queries->shape()[0],
                 to_string(shape));
    return op;
  }
  if (shape.rank() != 2 || shape[0] != 3)
    fail_input("bounds: the output must be 3xN, not {}", to_string(shape));
  const int exact_bits =
      dtype == DType::f32 ? 24 : (dtype == DType::i32 ? 31 : (dtype == DType::u32 ? 32 : 53));
  if (shape[1] > std::int64_t{1} << exact_bits)
    fail_input("bounds: {} keys cannot tell {} buckets apart", name_of(dtype), shape[1]);
  return op;
}

}  // namespace heddle
