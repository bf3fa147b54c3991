// What the commands on whole arrays share: reading their operands, and writing their results.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "runner.hpp"

namespace heddle::cli {

/// The file's one array. Throws InputError if pages or alpha would be lost.
View read_array(const std::filesystem::path& file, Trace& trace);

/// Converts all to the narrowest floating-point type that holds each. Integers count as f64, and
/// one that this would round is an error.
void promote(const std::vector<View*>& arrays, bool to_complex = false);

/// Whether only one axis is longer than 1.
bool is_line(const Shape& shape);

struct Result {
  std::filesystem::path file;
  View array;
  /// To be converted to before it is written.
  DType dtype = array.dtype();
};

/// The one computation of a command.
class ArrayJob {
 public:
  /// Refuses outputs or a trace that cannot be written, and opens the device.
  ArrayJob(const ComputeOptions& options, std::vector<std::filesystem::path> inputs,
           const std::vector<std::optional<std::filesystem::path>>& outputs);

  [[nodiscard]] View read(std::size_t input) { return read_array(inputs_[input], trace_); }

  /// Does `work`, and begins its InputErrors with the names of the inputs.
  void naming_inputs(const std::function<void()>& work) const;

  /// Runs, checks, writes the results, and prints the one element of `number` if there is one.
  /// `prepare` comes before each repeat, untimed.
  Status finish(const std::vector<Result>& results, const std::optional<View>& number,
                const std::function<Event(Queue&)>& call,
                const std::function<Verification()>& check,
                const std::function<void()>& prepare = {});

 private:
  const ComputeOptions& options_;
  std::vector<std::filesystem::path> inputs_;
  Trace trace_;
  Runner runner_;
};

/// The shortest digits that give a view's one element back.
std::string text_of(const ConstView& number);

}  // namespace heddle::cli
