#include "compiler.hpp"

#include <algorithm>
#include <vector>

#include "core/fail.hpp"

namespace heddle::opencl {
namespace {

constexpr std::string_view compiling = "compile a kernel";

std::string type_of_parameter(cl_kernel kernel, cl_uint index) {
  const auto space = query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index,
                                                            CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto qualifiers = query<cl_kernel_arg_type_qualifier>(clGetKernelArgInfo, kernel, index,
                                                              CL_KERNEL_ARG_TYPE_QUALIFIER);
  return fmt::format(
      "{}{}{}", space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "__local " : "",
      qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "const " : "",
      query<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME));
}

}  // namespace

// -w, because some drivers print warnings on the program's standard error.
Compiler::Compiler(const OpenDevice& device) : device_(device), options_("-cl-std=CL1.2 -w") {
  if (device_info<cl_device_fp_config>(device.device, CL_DEVICE_SINGLE_FP_CONFIG) &
      CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
    options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
}

Compiler::Program Compiler::from_source(const std::string& source) const {
  const char* text = source.c_str();
  return Program{device_.create(compiling, clCreateProgramWithSource, device_.context.get(), 1,
                                &text, nullptr)};
}

std::optional<std::string> Compiler::build(const Program& program,
                                           const std::string& options) const {
  const cl_int status =
      clBuildProgram(program.get(), 1, &device_.device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    return query<std::string>(clGetProgramBuildInfo, program.get(), device_.device,
                              CL_PROGRAM_BUILD_LOG);
  check(status, device_.id, compiling);
  return std::nullopt;
}

std::string Compiler::binary_of(const Program& program) const {
  // A caller's context may have several devices, and the program has a place for each.
  const auto count = query<cl_uint>(clGetProgramInfo, program.get(), CL_PROGRAM_NUM_DEVICES);
  const auto fetch = [&]<class T>(cl_program_info which, std::vector<T> each) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    check(clGetProgramInfo(program.get(), which, count * sizeof(T), each.data(), nullptr),
          device_.id, compiling);
    return each;
  };
  const auto devices = fetch(CL_PROGRAM_DEVICES, std::vector<cl_device_id>(count));
  std::vector<std::string> binaries;
  for (const std::size_t size : fetch(CL_PROGRAM_BINARY_SIZES, std::vector<std::size_t>(count)))
    binaries.emplace_back(size, '\0');
  std::vector<char*> places;
  for (std::string& binary : binaries) places.push_back(binary.empty() ? nullptr : binary.data());
  fetch(CL_PROGRAM_BINARIES, places);
  // Some drivers name a sub-device's parent.
  const auto own = std::ranges::find(devices, device_.device);
  return own != devices.end() ? binaries[own - devices.begin()] : std::ranges::max(binaries);
}

std::string Compiler::compile(const std::string& source) const {
  const Program program = from_source(source);
  if (const auto log = build(program, options_))
    fail_device("{}: cannot {}: {}", device_.id, compiling, *log);
  return binary_of(program);
}

driver::UserBinary Compiler::compile(const std::string& source, const std::string& kernel) const {
  const Program program = from_source(source);
  if (const auto log = build(program, options_ + " -cl-kernel-arg-info")) throw InputError(*log);
  cl_int status = CL_SUCCESS;
  const Owned<cl_kernel, clReleaseKernel> made{
      clCreateKernel(program.get(), kernel.c_str(), &status)};
  if (status == CL_INVALID_KERNEL_NAME) {
    fail_input("it has no such kernel, but these: {}",
               query<std::string>(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES));
  }
  check(status, device_.id, compiling);
  driver::UserBinary compiled{binary_of(program), kernel, {}};
  const auto count = query<cl_uint>(clGetKernelInfo, made.get(), CL_KERNEL_NUM_ARGS);
  for (cl_uint i = 0; i < count; ++i)
    compiled.parameters.push_back(type_of_parameter(made.get(), i));
  return compiled;
}

std::unique_ptr<driver::Kernel> Compiler::load(const std::string& binary,
                                               const std::string& symbol) const {
  constexpr std::string_view action = "load a kernel";
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  const Program program{device_.create(action, clCreateProgramWithBinary, device_.context.get(), 1,
                                       &device_.device, &size, &bytes, nullptr)};
  if (const auto log = build(program, options_))
    fail_device("{}: cannot {}: {}", device_.id, action, *log);
  auto kernel = std::make_unique<Kernel>();
  kernel->kernel.reset(device_.create(action, clCreateKernel, program.get(), symbol.c_str()));
  kernel->threads = static_cast<int>(query<std::size_t>(
      clGetKernelWorkGroupInfo, kernel->kernel.get(), device_.device, CL_KERNEL_WORK_GROUP_SIZE));
  return kernel;
}

}  // namespace heddle::opencl
