#include "gpu/parameter.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "core/fail.hpp"

namespace heddle::gpu {
namespace {

std::optional<DType> dtype_named(const std::string& name) {
  using enum DType;
  static const auto* const names = new std::map<std::string, DType>{{"bool", u8},
                                                                    {"uchar", u8},
                                                                    {"unsigned char", u8},
                                                                    {"u8", u8},
                                                                    {"char", i8},
                                                                    {"signed char", i8},
                                                                    {"ushort", u16},
                                                                    {"unsigned short", u16},
                                                                    {"u16", u16},
                                                                    {"short", i16},
                                                                    {"uint", u32},
                                                                    {"unsigned int", u32},
                                                                    {"u32", u32},
                                                                    {"int", i32},
                                                                    {"ulong", u64},
                                                                    {"unsigned long", u64},
                                                                    {"unsigned long long", u64},
                                                                    {"u64", u64},
                                                                    {"long", i64},
                                                                    {"long long", i64},
                                                                    {"i64", i64},
                                                                    {"float", f32},
                                                                    {"double", f64}};
  const auto found = names->find(name);
  return found == names->end() ? std::nullopt : std::optional{found->second};
}

/// Nothing if it would lose more than a float's last digits.
std::optional<Argument> converted(const Argument& given, DType wanted) {
  return visit_real(given.dtype, [&]<class From>(From value) {
    std::memcpy(&value, given.number.data(), sizeof value);
    return visit_real(wanted, [&]<class To>(To) -> std::optional<Argument> {
      if constexpr (std::is_floating_point_v<To>) {
        return static_cast<To>(value);
      } else if constexpr (std::is_integral_v<From>) {
        if (std::in_range<To>(value)) return static_cast<To>(value);
      }
      return std::nullopt;
    });
  });
}

}  // namespace

Parameter::Parameter(std::string_view type, driver::Dialect dialect)
    : type_(type.substr(type.find_first_not_of(' '))), is_array_(type.contains('*')) {
  std::istringstream words{type_.substr(0, type_.find('*'))};
  std::string name;
  for (std::string word; words >> word;) {
    is_const_ = is_const_ || word == "const";
    if (word != "const" && word != "volatile") name += (name.empty() ? "" : " ") + word;
  }
  dtype_ = dtype_named(name);
  // OpenCL shows a typedef by its own name, and checks the size itself. CUDA shows the real type.
  const bool is_handle = name.starts_with("image") || name == "sampler_t";
  can_be_passed_ = !name.starts_with("__local") && std::ranges::count(type_, '*') < 2 &&
                   (is_array_ || dtype_ || (dialect == driver::Dialect::opencl && !is_handle));
  // Bytes of either sign are commonly passed as char.
  if (is_array_ && name == "char") dtype_.reset();
}

Argument Parameter::fit(const Argument& argument, std::size_t position) const {
  if (!can_be_passed_)
    fail_input("parameter {} is {}, but only arrays and numbers can be passed", position, type_);
  if (argument.is_array != is_array_ || (is_array_ && dtype_ && *dtype_ != argument.dtype)) {
    fail_input("parameter {} is {}, but the argument is {} of {}", position, type_,
               argument.is_array ? "an array" : "a number", name_of(argument.dtype));
  }
  if (is_array_) return is_const_ ? Argument{argument.array} : argument;
  const auto number = dtype_ ? converted(argument, *dtype_) : argument;
  if (!number)
    fail_input("parameter {} is {}, which cannot hold this {}", position, type_,
               name_of(argument.dtype));
  return *number;
}

}  // namespace heddle::gpu
