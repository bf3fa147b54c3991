// heddle sort, heddle scan and heddle bounds
#include "heddle/sort.hpp"

#include "arrays.hpp"
#include "heddle/files.hpp"
#include "heddle/scan.hpp"

namespace heddle::cli {
namespace {

/// A file's array with one axis, and the way back to its own shape and type.
class List {
 public:
  List(const View& array, const std::filesystem::path& file)
      : shape_(array.shape()), dtype_(array.dtype()) {
    if (!is_line(shape_) || !array.is_dense())
      fail_input("{}: is {}, but must be one row or column", file.string(), to_string(shape_));
    line = array.reshape({shape_.size()});
  }

  /// Sorts take nothing narrower than 32 bits.
  List& widen() {
    if (size_of(dtype_) < 4) line = convert(line, DType::i32);
    return *this;
  }

  [[nodiscard]] View blank() const { return allocate(line.dtype(), line.shape()); }
  [[nodiscard]] Result result(const std::filesystem::path& file, const View& made) const {
    return {file, made.reshape(shape_), dtype_};
  }

  View line;

 private:
  Shape shape_;
  DType dtype_;
};

}  // namespace

Status run(const SortCommand& options) {
  ArrayJob job{options.compute,
               {options.keys, options.values.value_or(options.keys)},
               {options.output, options.values_output, options.indices_output}};
  const List keys = List{job.read(0), options.keys}.widen();
  const auto values =
      options.values ? std::optional{List{job.read(1), *options.values}.widen()} : std::nullopt;
  const View sorted = keys.blank();
  const View moved = values ? values->blank() : View{};
  const View indices = allocate(DType::i64, {options.indices_output ? keys.line.shape()[0] : 0});
  std::vector results{keys.result(options.output, sorted)};
  if (values) results.push_back(values->result(*options.values_output, moved));
  if (options.indices_output) results.push_back({*options.indices_output, indices});

  const SortOptions& order = options.order;
  return job.finish(
      results, {},
      [&](Queue& queue) {
        if (options.indices_output) argsort(queue, keys.line, indices, order);
        return values ? sort(queue, keys.line, values->line, sorted, moved, order)
                      : sort(queue, keys.line, sorted, order);
      },
      [&] {
        const Verification check = values
                                       ? verify_sort(keys.line, values->line, sorted, moved, order)
                                       : verify_sort(keys.line, sorted, order);
        return check.passed() && options.indices_output ? verify_argsort(keys.line, indices, order)
                                                        : check;
      });
}

Status run(const ScanCommand& options) {
  ArrayJob job{options.compute, {options.input}, {options.output}};
  const List input{job.read(0), options.input};
  const View sums = input.blank();
  const ScanOptions chosen{options.inclusive, allocate(sums.dtype(), {})};
  return job.finish(
      {input.result(options.output, sums)}, chosen.total,
      [&](Queue& queue) { return scan(queue, input.line, sums, chosen); },
      [&] { return verify_scan(input.line, sums, chosen); });
}

Status run(const BoundsCommand& options) {
  ArrayJob job{options.compute, {options.sorted}, {options.output}};
  const View keys = List{job.read(0), options.sorted}.widen().line;
  if (const auto index = first_unsorted(keys)) {
    fail_input("{}: is not sorted: the key at index {} is below the one before it",
               options.sorted.string(), *index);
  }
  const View table = allocate(DType::i64, {3, options.buckets});
  return job.finish(
      {{options.output, table}}, {}, [&](Queue& queue) { return bounds(queue, keys, table); },
      [&] { return verify_bounds(keys, table); });
}

}  // namespace heddle::cli
