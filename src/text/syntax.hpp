// Cutting a pipeline's text into stage names and NAME=VALUE pairs, whatever they mean.
#pragma once

#include <optional>
#include <string_view>

namespace heddle::text {

std::string_view trim(std::string_view text);

struct Parameter {
  std::string_view name;
  /// Without its quotes, and without the @ of a file.
  std::string_view value;
  bool is_file = false;
};

/// Reads from left to right: a stage's name, its parameters, then the bar before the next stage.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view stage_name();
  /// Nothing at the end of the stage. Throws InputError for text that is not NAME=VALUE.
  std::optional<Parameter> parameter();
  /// Whether another stage follows.
  bool next_stage() { return skip('|'); }

 private:
  bool skip(char expected);
  void skip_any(std::string_view characters);
  std::string_view take(std::size_t count);
  std::string_view word();
  std::optional<std::string_view> quoted_value();
  std::string_view bare_value();

  std::string_view rest_;
};

}  // namespace heddle::text
