// Sorts, searches and scans by comparing and adding values, with none of the devices' tricks on
// bits.
#include <algorithm>
#include <numeric>
#include <vector>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "core/strided.hpp"
#include "ops/reference.hpp"
#include "ops/reference_number.hpp"

namespace heddle::reference {
namespace {

std::byte* address(const ConstView& line, std::int64_t i) {
  return const_cast<std::byte*>(line.data()) + i * line.strides()[0];
}

template <class T>
std::vector<T> values_of(const ConstView& line) {
  std::vector<T> values(line.shape()[0]);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = load<T>(address(line, i));
  return values;
}

template <class T>
bool is_below(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

void store_integer(std::byte* at, DType dtype, std::int64_t value) {
  const auto narrow = static_cast<std::uint32_t>(value);
  size_of(dtype) == 4 ? std::memcpy(at, &narrow, 4) : std::memcpy(at, &value, 8);
}

/// Calls `visit(i, expected)` for each sum, and then for the total.
template <class T, class Visit>
void for_each_sum(const ScanOp& op, const Visit& visit) {
  const os::IeeeScope ieee;
  std::conditional_t<std::is_integral_v<T>, std::uint64_t, WideSum<T>> sum{};
  const auto report = [&](std::int64_t i) {
    if constexpr (std::is_integral_v<T>) {
      visit(i, static_cast<T>(sum));
    } else {
      visit(i, Expected<T>{sum.value(), scan_roundings * unit_roundoff<T> * sum.magnitude,
                           may_overflow<T>(sum.magnitude)});
    }
  };
  for (std::int64_t i = 0; i < op.input.shape()[0]; ++i) {
    const T value = load<T>(address(op.input, i));
    if (!op.inclusive) report(i);
    sum += value;
    if (op.inclusive) report(i);
  }
  if (op.total) report(op.input.shape()[0]);
}

std::byte* address(const ScanOp& op, std::int64_t i) {
  return i < op.input.shape()[0] ? address(op.output, i) : op.total->data();
}

void count_mismatch(Verification& verification, DType dtype, const std::byte* actual,
                    const std::byte* expected, std::vector<std::int64_t> index) {
  if (verification.mismatches++ > 0) return;
  visit_dtype(dtype, [&]<class T>(T) {
    verification.first = {std::move(index), static_cast<double>(std::real(load<T>(actual))),
                          static_cast<double>(std::real(load<T>(expected))), 0};
  });
}

/// Bit for bit, of up to two axes.
void compare(Verification& verification, const ConstView& actual, const ConstView& expected) {
  const Shape& shape = actual.shape();
  verification.samples += shape.size();
  for (std::int64_t i = 0; i < shape[0]; ++i) {
    for (std::int64_t j = 0; j < shape[1]; ++j) {
      const std::byte* ours = address(expected, i) + j * expected.strides()[1];
      const std::byte* theirs = address(actual, i) + j * actual.strides()[1];
      if (std::memcmp(ours, theirs, size_of(actual.dtype())) == 0) continue;
      count_mismatch(verification, actual.dtype(), theirs, ours,
                     shape.rank() == 1 ? std::vector{i} : std::vector{i, j});
    }
  }
}

View blank(const ConstView& model) { return allocate(model.dtype(), model.shape()); }

}  // namespace

void sort(const SortOp& op) {
  const os::IeeeScope ieee;
  std::vector<std::int64_t> order(op.count());
  std::iota(order.begin(), order.end(), 0);
  visit_real(op.keys.dtype(), [&]<class T>(T) {
    std::vector<T> keys = values_of<T>(op.keys);
    if constexpr (std::is_unsigned_v<T>) {
      const int dropped = 64 - op.options.end_bit.value_or(64);
      const int first = op.options.first_bit;
      for (T& key : keys)
        key = dropped + first >= 64
                  ? 0
                  : static_cast<T>(std::uint64_t{key} << dropped >> (dropped + first));
    }
    std::ranges::stable_sort(order, [&](std::int64_t a, std::int64_t b) {
      return op.options.descending ? is_below(keys[b], keys[a]) : is_below(keys[a], keys[b]);
    });
  });
  const auto gather = [&](const ConstView& from, const View& to) {
    const View original = dense_copy(from);
    for (std::int64_t i = 0; i < op.count(); ++i)
      std::memcpy(address(to, i), address(original, order[i]), size_of(to.dtype()));
  };
  if (op.sorted_keys) gather(op.keys, *op.sorted_keys);
  if (op.values) return gather(*op.values, *op.sorted_values);
  for (std::int64_t i = 0; op.sorted_values && i < op.count(); ++i)
    store_integer(address(*op.sorted_values, i), op.sorted_values->dtype(), order[i]);
}

void scan(const ScanOp& op) {
  visit_real(op.input.dtype(), [&]<class T>(T) {
    for_each_sum<T>(op, [&](std::int64_t i, const auto& expected) {
      T sum;
      if constexpr (std::is_integral_v<T>) {
        sum = expected;
      } else {
        sum = static_cast<T>(expected.value);
      }
      std::memcpy(address(op, i), &sum, sizeof sum);
    });
  });
}

void search(const SearchOp& op) {
  const os::IeeeScope ieee;
  visit_real(op.sorted.dtype(), [&]<class T>(T) {
    const std::vector<T> keys = values_of<T>(op.sorted);
    for (std::int64_t i = 0; i < op.count(); ++i) {
      const T query = op.queries ? load<T>(address(*op.queries, i)) : static_cast<T>(i);
      const auto [lower, upper] = std::equal_range(keys.begin(), keys.end(), query, is_below<T>);
      const std::array found{lower - keys.begin(), upper - keys.begin(), upper - lower};
      if (op.queries)
        store_integer(address(op.output, i), op.output.dtype(), found[static_cast<int>(op.kind)]);
      for (int row = 0; !op.queries && row < 3; ++row)
        store_integer(address(op.output, row) + i * op.output.strides()[1], op.output.dtype(),
                      found[row]);
    }
  });
}

std::optional<std::int64_t> first_unsorted(const ConstView& keys) {
  const os::IeeeScope ieee;
  return visit_real(keys.dtype(), [&]<class T>(T) -> std::optional<std::int64_t> {
    const std::byte* const first = keys.data();
    const std::int64_t step = keys.strides()[0];
    for (std::int64_t i = 1; i < keys.shape()[0]; ++i) {
      if (is_below(load<T>(first + i * step), load<T>(first + (i - 1) * step))) return i;
    }
    return std::nullopt;
  });
}

Verification verify(const SortOp& op) {
  SortOp expected = op;
  if (op.sorted_keys) expected.sorted_keys = blank(*op.sorted_keys);
  if (op.sorted_values) expected.sorted_values = blank(*op.sorted_values);
  sort(expected);
  Verification verification;
  if (op.sorted_keys) compare(verification, *op.sorted_keys, *expected.sorted_keys);
  if (op.sorted_values) compare(verification, *op.sorted_values, *expected.sorted_values);
  return verification;
}

Verification verify(const ScanOp& op) {
  Verification verification{op.input.shape()[0] + op.total.has_value(), 0, std::nullopt};
  visit_real(op.input.dtype(), [&]<class T>(T) {
    for_each_sum<T>(op, [&](std::int64_t i, const auto& expected) {
      if constexpr (!std::is_integral_v<T>) {
        judge(verification, expected, load<T>(address(op, i)), [&] { return std::vector{i}; });
      } else if (load<T>(address(op, i)) != expected) {
        count_mismatch(verification, op.input.dtype(), address(op, i),
                       reinterpret_cast<const std::byte*>(&expected), {i});
      }
    });
  });
  return verification;
}

Verification verify(const SearchOp& op) {
  if (const auto index = reference::first_unsorted(op.sorted))
    fail_input("{}: the keys are not sorted at index {}", name_of(op.kind), *index);
  const SearchOp expected{op.kind, op.sorted, op.queries, blank(op.output)};
  search(expected);
  Verification verification;
  compare(verification, op.output, expected.output);
  return verification;
}

}  // namespace heddle::reference
