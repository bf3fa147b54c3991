// heddle vector
#include "heddle/vector.hpp"

#include "arrays.hpp"
#include "heddle/files.hpp"

namespace heddle::cli {
namespace {

template <class Kind>
std::optional<Kind> kind_named(std::string_view name, Kind last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (name_of(static_cast<Kind>(i)) == name) return static_cast<Kind>(i);
  }
  return std::nullopt;
}

/// A table has two axes even if it is one row or column, so those match any vector of their length.
View shaped_as(const View& x, const View& y, const VectorOptions& options) {
  if (x.shape() == y.shape()) return y;
  if (x.shape().size() != y.shape().size() || !is_line(x.shape()) || !is_line(y.shape()) ||
      !y.is_dense()) {
    fail_input("{} is {}, but {} is {}", options.x.string(), to_string(x.shape()),
               options.y->string(), to_string(y.shape()));
  }
  return y.reshape(x.shape());
}

double as_double(const View& number) {
  return *reinterpret_cast<const double*>(convert(number, DType::f64).data());
}

}  // namespace

Status run(const VectorOptions& options) {
  const auto map = kind_named(options.op, Elementwise::axpy);
  const auto reduction = kind_named(options.op, Reduction::norm);
  if (!map && !reduction)
    fail_input("unknown op '{}': use add, sub, mul, axpy, dot, sum, min, max or norm", options.op);
  const bool binary = map || reduction == Reduction::dot;
  if (binary != options.y.has_value())
    fail_input("{} takes {}", options.op, binary ? "two arrays, X and Y" : "one array");
  if (map && !options.output) fail_input("{} needs -o, a file for its result", options.op);
  if (reduction && options.output) fail_input("{} prints its result, and takes no -o", options.op);
  if (options.alpha && map != Elementwise::axpy) fail_input("only axpy takes --alpha");

  ArrayJob job{options.compute, {options.x, options.y.value_or(options.x)}, {options.output}};
  View x = job.read(0);
  View y = binary ? shaped_as(x, job.read(1), options) : x;
  job.naming_inputs([&] { promote(binary ? std::vector{&x, &y} : std::vector{&x}); });
  const View result = allocate(x.dtype(), map ? x.shape() : Shape{});
  if (reduction) {
    return job.finish(
        {}, result, [&](Queue& queue) { return reduce(queue, *reduction, x, y, result); },
        [&] { return verify(*reduction, x, y, as_double(result)); });
  }
  const double alpha = options.alpha.value_or(1);
  return job.finish(
      {{*options.output, result}}, {},
      [&](Queue& queue) { return elementwise(queue, *map, x, y, result, alpha); },
      [&] { return verify(*map, x, y, result, alpha); });
}

}  // namespace heddle::cli
