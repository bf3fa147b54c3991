// The parameters of one stage, read as numbers, lists, kernels and choices.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "heddle/pipeline.hpp"
#include "text/syntax.hpp"

namespace heddle::text {

/// Every method throws InputError, with the stage's name, for a missing or unreadable value.
class Arguments {
 public:
  /// Reads to the end of the stage. Throws for a parameter that is repeated or not in `known`.
  Arguments(std::string_view stage, std::span<const std::string_view> known, Scanner& scanner);

  [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }
  [[nodiscard]] double number(std::string_view name) const;
  [[nodiscard]] float single(std::string_view name) const;
  [[nodiscard]] std::int64_t whole(std::string_view name) const;
  [[nodiscard]] std::vector<float> list(std::string_view name) const;
  [[nodiscard]] Kernel kernel() const;
  [[nodiscard]] Axis axis() const;
  [[nodiscard]] Border border() const;

 private:
  template <class Reader>
  auto read(std::string_view name, const Reader& reader) const;

  std::string_view stage_;
  std::map<std::string_view, Parameter> given_;
};

}  // namespace heddle::text
