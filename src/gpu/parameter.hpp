// One parameter of a user's kernel, and which arguments it takes.
#pragma once

#include <optional>
#include <string>

#include "core/driver.hpp"
#include "heddle/program.hpp"

namespace heddle::gpu {

class Parameter {
 public:
  /// From its type as driver::UserBinary has it.
  Parameter(std::string_view type, driver::Dialect dialect);

  /// A number in this parameter's type, or an array that is writable only if both are. Throws
  /// InputError that names `position`.
  [[nodiscard]] Argument fit(const Argument& argument, std::size_t position) const;
  /// What an array's address must be a multiple of. An unknown type may be a vector.
  [[nodiscard]] std::int64_t alignment() const noexcept { return dtype_ ? size_of(*dtype_) : 16; }

 private:
  std::string type_;
  /// Empty for a type of the user's own, and for a vector.
  std::optional<DType> dtype_;
  bool is_array_;
  bool is_const_ = false;
  bool can_be_passed_ = true;
};

}  // namespace heddle::gpu
