#include "arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "console.hpp"
#include "heddle/files.hpp"
#include "json.hpp"
#include "outputs.hpp"

namespace heddle::cli {

namespace {

template <class Integer>
void require_exact(const View& array) {
  const View dense = convert(array, array.dtype());
  for (const Integer value : std::span{reinterpret_cast<const Integer*>(dense.data()),
                                       static_cast<std::size_t>(dense.shape().size())}) {
    const auto size = static_cast<std::uint64_t>(value);
    const std::uint64_t bits = std::cmp_less(value, 0) ? -size : size;
    if (std::countl_zero(bits) + std::countr_zero(bits) < 64 - 53)
      fail_input("f64 would round the integer {}; save the array as floats if that is meant",
                 value);
  }
}

}  // namespace

View read_array(const std::filesystem::path& file, Trace& trace) {
  const auto start = Clock::now();
  const std::vector<Page> pages = read_file(file);
  if (pages.size() > 1)
    fail_input("{}: has {} pages, but this command takes one array", file.string(), pages.size());
  if (pages.front().alpha)
    fail_input("{}: has an alpha channel, which this command would lose", file.string());
  trace.add_step("read", file, start);
  return pages.front().samples;
}

void promote(const std::vector<View*>& arrays, bool to_complex) {
  const bool single = std::ranges::all_of(arrays, [](const View* array) {
    return array->dtype() == DType::f32 || array->dtype() == DType::c64;
  });
  const bool complex = to_complex || std::ranges::any_of(arrays, [](const View* array) {
                         return is_complex(array->dtype());
                       });
  const DType dtype =
      complex ? (single ? DType::c64 : DType::c128) : (single ? DType::f32 : DType::f64);
  for (View* array : arrays) {
    if (array->dtype() == DType::i64) require_exact<std::int64_t>(*array);
    if (array->dtype() == DType::u64) require_exact<std::uint64_t>(*array);
    *array = convert(*array, dtype);
  }
}

bool is_line(const Shape& shape) {
  return std::ranges::count_if(shape.extents(), [](std::int64_t extent) { return extent != 1; }) <=
         1;
}

std::string text_of(const ConstView& number) {
  return visit_real(number.dtype(), [&]<class T>(T value) {
    std::memcpy(&value, number.data(), sizeof value);
    // A NaN's sign differs between devices.
    return std::isnan(value) ? "nan" : fmt::to_string(+value);
  });
}

ArrayJob::ArrayJob(const ComputeOptions& options, std::vector<std::filesystem::path> inputs,
                   const std::vector<std::optional<std::filesystem::path>>& outputs)
    : options_(options),
      inputs_(std::move(inputs)),
      trace_(options.trace),
      runner_(options, trace_) {
  Claims claims;
  for (const auto& output : outputs) {
    if (!output) continue;
    require_place_for(*output);
    require_format_for(*output, std::nullopt);
    claims.add_output(*output, "the output " + output->string());
  }
  for (const auto& input : inputs_) claims.add(input, "an input");
  if (options.trace) {
    require_place_for(*options.trace);
    claims.add_output(*options.trace, "the trace");
  }
}

void ArrayJob::naming_inputs(const std::function<void()>& work) const try {
  work();
} catch (const InputError& error) {
  std::vector<std::string> names;
  for (const auto& input : inputs_) {
    if (!std::ranges::contains(names, input.string())) names.push_back(input.string());
  }
  fail_input("{}: {}", fmt::join(names, ", "), error.what());
}

Status ArrayJob::finish(const std::vector<Result>& results, const std::optional<View>& number,
                        const std::function<Event(Queue&)>& call,
                        const std::function<Verification()>& check,
                        const std::function<void()>& prepare) {
  std::vector<std::string> names;
  for (const auto& [file, array, dtype] : results) {
    require_writable(file,
                     {Page{View{array.location(), dtype, array.shape(), array.strides()}, {}, {}}});
    names.push_back(file.string());
  }
  Outcome outcome;
  naming_inputs([&] { outcome = runner_.run(inputs_.front(), call, prepare); });
  const auto mismatch = runner_.check(inputs_.front(), outcome, check);
  if (mismatch) {
    complain(fmt::format("{}: {}{}", inputs_.front().string(), *mismatch,
                         results.empty() ? "" : "\nNothing was written"));
  } else if (!results.empty()) {
    const auto start = Clock::now();
    std::vector<std::pair<std::filesystem::path, std::vector<Page>>> files;
    for (const auto& [file, array, dtype] : results)
      files.push_back({file, {Page{convert(array, dtype), {}, {}}}});
    write_files(files);
    trace_.add_step("write", results.front().file, start);
  }
  trace_.write();
  const auto value = number ? std::optional{text_of(*number)} : std::nullopt;
  if (options_.json) {
    fmt::print("{}", to_json(outcome, value));
  } else if (!mismatch) {
    print_placements(outcome);
    fmt::print("{}\n",
               value.value_or(fmt::format("{}: {}", fmt::join(names, ", "), to_string(outcome))));
  }
  return mismatch ? Status::results_differ : Status::done;
}

}  // namespace heddle::cli
