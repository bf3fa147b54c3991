// What the commands on whole arrays share: reading their operands, and ending with one result.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "runner.hpp"

namespace heddle::cli {

/// The file's one array. Throws InputError if pages or alpha would be lost.
View read_array(const std::filesystem::path& file, Trace& trace);

/// Converts all to the narrowest floating-point type that holds each. Integers count as f64.
void promote(std::span<View* const> arrays, bool to_complex = false);

/// One computation of a command that has one result.
class ArrayJob {
 public:
  /// Refuses an output or a trace that cannot be written, and opens the device.
  ArrayJob(const ComputeOptions& options, std::vector<std::filesystem::path> inputs,
           std::optional<std::filesystem::path> output);

  [[nodiscard]] View read(std::size_t input) { return read_array(inputs_[input], trace_); }

  /// Runs, checks, and writes `result` to the output, or prints it if there is none. `prepare`
  /// comes before each repeat, untimed.
  Status finish(const View& result, const std::function<Event(Queue&)>& call,
                const std::function<Verification()>& check,
                const std::function<void()>& prepare = {});

 private:
  const ComputeOptions& options_;
  std::vector<std::filesystem::path> inputs_;
  std::optional<std::filesystem::path> output_;
  Trace trace_;
  Runner runner_;
};

/// The one element of an f32 or f64 view.
double number_in(const ConstView& result);

}  // namespace heddle::cli
