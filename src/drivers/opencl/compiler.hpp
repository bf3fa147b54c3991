// OpenCL C to binaries that may be stored, and those to kernels.
#pragma once

#include <optional>

#include "handle.hpp"

namespace heddle::opencl {

class Compiler {
 public:
  explicit Compiler(const OpenDevice& device);

  [[nodiscard]] const std::string& options() const noexcept { return options_; }
  /// As the calls of driver::Context.
  [[nodiscard]] std::string compile(const std::string& source) const;
  [[nodiscard]] driver::UserBinary compile(const std::string& source,
                                           const std::string& kernel) const;
  [[nodiscard]] std::unique_ptr<driver::Kernel> load(const std::string& binary,
                                                     const std::string& symbol) const;

 private:
  using Program = Owned<cl_program, clReleaseProgram>;

  [[nodiscard]] Program from_source(const std::string& source) const;
  /// Gives the log if the program has errors.
  [[nodiscard]] std::optional<std::string> build(const Program& program,
                                                 const std::string& options) const;
  [[nodiscard]] std::string binary_of(const Program& program) const;

  const OpenDevice& device_;
  std::string options_;
};

}  // namespace heddle::opencl
