#include "arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "heddle/files.hpp"
#include "json.hpp"
#include "outputs.hpp"

namespace heddle::cli {

View read_array(const std::filesystem::path& file, Trace& trace) {
  const auto start = Clock::now();
  const std::vector<Page> pages = read_file(file);
  if (pages.size() > 1)
    refuse("{}: has {} pages, but this command takes one array", file.string(), pages.size());
  if (pages.front().alpha)
    refuse("{}: has an alpha channel, which this command would lose", file.string());
  trace.add_step("read", file, start);
  return pages.front().samples;
}

void promote(std::span<View* const> arrays, bool to_complex) {
  const bool single = std::ranges::all_of(arrays, [](const View* array) {
    return array->dtype() == DType::f32 || array->dtype() == DType::c64;
  });
  const bool complex = to_complex || std::ranges::any_of(arrays, [](const View* array) {
                         return is_complex(array->dtype());
                       });
  const DType dtype =
      complex ? (single ? DType::c64 : DType::c128) : (single ? DType::f32 : DType::f64);
  for (View* array : arrays) *array = convert(*array, dtype);
}

double number_in(const ConstView& result) {
  const double number = result.dtype() == DType::f32
                            ? *reinterpret_cast<const float*>(result.data())
                            : *reinterpret_cast<const double*>(result.data());
  // A NaN's sign differs between devices, and would be printed.
  return std::isnan(number) ? std::abs(number) : number;
}

ArrayJob::ArrayJob(const ComputeOptions& options, std::vector<std::filesystem::path> inputs,
                   std::optional<std::filesystem::path> output)
    : options_(options),
      inputs_(std::move(inputs)),
      output_(std::move(output)),
      trace_(options.trace),
      runner_(options, trace_) {
  Claims claims;
  for (const auto& input : inputs_) claims.add(input, "an input");
  if (output_) {
    require_place_for(*output_);
    require_format_for(*output_, std::nullopt);
    claims.add(*output_, "the output");
  }
  if (options.trace) {
    require_place_for(*options.trace);
    claims.add_output(*options.trace, "the trace");
  }
}

Status ArrayJob::finish(const View& result, const std::function<Event(Queue&)>& call,
                        const std::function<Verification()>& check,
                        const std::function<void()>& prepare) {
  const std::vector pages{Page{result, {}, {}}};
  if (output_) require_writable(*output_, pages);
  Outcome outcome = runner_.run(inputs_.front(), call, prepare);
  const auto mismatch = runner_.check(inputs_.front(), outcome, check);
  if (mismatch) {
    complain(fmt::format("{}: {}{}", inputs_.front().string(), *mismatch,
                         output_ ? fmt::format("\n{} was not written", output_->string()) : ""));
  } else if (output_) {
    const auto start = Clock::now();
    write_file(*output_, pages);
    trace_.add_step("write", *output_, start);
  }
  trace_.write();
  const auto value = output_ ? std::nullopt : std::optional{number_in(result)};
  if (options_.json) {
    fmt::print("{}", to_json(outcome, value));
  } else if (value && !mismatch) {
    // The shortest digits that give the value back in its own type.
    fmt::print("{}\n", result.dtype() == DType::f32 ? fmt::to_string(static_cast<float>(*value))
                                                    : fmt::to_string(*value));
  } else if (!mismatch) {
    fmt::print("{}: {}\n", output_->string(), to_string(outcome));
  }
  return mismatch ? Status::results_differ : Status::done;
}

}  // namespace heddle::cli
