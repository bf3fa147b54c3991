#include "nvrtc.hpp"

#include <cxxabi.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "core/fail.hpp"

namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) heddle::fail_device("NVRTC: {}", nvrtcGetErrorString(result));
}

std::string fetch(nvrtcProgram program, decltype(nvrtcGetPTXSize) get_size,
                  decltype(nvrtcGetPTX) get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

/// The newest architecture that NVRTC knows and the card can run.
int architecture_for(int capability) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::ranges::upper_bound(known, capability);
  if (newer == known.begin()) {
    heddle::fail_device(
        "NVRTC no longer supports compute capability {}.{}; build Heddle with an older CUDA "
        "toolkit, or use the card through OpenCL",
        capability / 10, capability % 10);
  }
  return *(newer - 1);
}

class Program {
 public:
  explicit Program(const std::string& source) {
    check(nvrtcCreateProgram(&raw_, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { nvrtcDestroyProgram(&raw_); }

  /// Nothing if the source has errors.
  std::optional<std::string> compile(int capability, bool fuses) {
    const int architecture = architecture_for(capability);
    const bool native = architecture == capability;
    // Only sm_90a has Hopper's matrix instructions.
    const std::string target = fmt::format("--gpu-architecture={}_{}{}", native ? "sm" : "compute",
                                           architecture, native && architecture == 90 ? "a" : "");
    const std::array options{target.c_str(), fuses ? "--fmad=true" : "--fmad=false"};
    const nvrtcResult result = nvrtcCompileProgram(raw_, options.size(), options.data());
    if (result == NVRTC_ERROR_COMPILATION) return std::nullopt;
    check(result);
    return native ? fetch(raw_, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                  : fetch(raw_, nvrtcGetPTXSize, nvrtcGetPTX);
  }

  [[nodiscard]] std::string log() const {
    std::string text = fetch(raw_, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    text.pop_back();
    return text;
  }

  /// Before compile(), for symbol_of() after it.
  void ask_for(const std::string& name) { check(nvrtcAddNameExpression(raw_, name.c_str())); }

  [[nodiscard]] const char* symbol_of(const std::string& name) const {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(raw_, name.c_str(), &symbol));
    return symbol;
  }

 private:
  nvrtcProgram raw_ = nullptr;
};

/// From the symbol of `heddle_signature<void (*)(float*, int)>`.
std::vector<std::string> parameters_in(const char* symbol) {
  const std::unique_ptr<char, decltype(&std::free)> name{
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free};
  if (!name) heddle::fail_device("NVRTC: the symbol {} cannot be read", symbol);
  std::string_view list = name.get();
  list.remove_prefix(list.find("(*)(") + 4);
  std::vector<std::string> types{""};
  for (int depth = 0; const char letter : list) {
    depth += (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
    if (depth < 0) break;
    depth == 0 && letter == ',' ? void(types.emplace_back()) : types.back().push_back(letter);
  }
  std::erase(types, "");
  return types;
}

}  // namespace

void heddle_compile_cuda(const std::string& source, int capability, std::string& binary) {
  Program program{source};
  auto compiled = program.compile(capability, false);
  if (!compiled) heddle::fail_device("NVRTC: {}", program.log());
  binary = std::move(*compiled);
}

void heddle_compile_user_cuda(const std::string& source, const std::string& kernel, int capability,
                              bool fuses, heddle::driver::UserBinary& compiled) {
  // The symbol of an extern "C" kernel has no types, but that of this template's instance has.
  Program program{"template <class> __global__ void heddle_signature() {}\n" + source};
  const std::string signature = fmt::format("heddle_signature<decltype(&{})>", kernel);
  program.ask_for(kernel);
  program.ask_for(signature);
  auto binary = program.compile(capability, fuses);
  if (!binary) throw heddle::InputError(program.log());
  compiled = {std::move(*binary), program.symbol_of(kernel),
              parameters_in(program.symbol_of(signature))};
}
