// A launch of a user's kernel, which has been compiled for the device that holds all its arrays.
#pragma once

#include <vector>

#include "core/driver.hpp"
#include "heddle/program.hpp"

namespace heddle {

struct KernelOp {
  detail::Backend* backend;
  const driver::Kernel* kernel;
  Grid grid;
  /// They have the parameters' types, and the arrays are dense.
  std::vector<Argument> arguments;
  /// What each parameter asks of an array's address.
  std::vector<std::int64_t> alignments;
};

}  // namespace heddle
