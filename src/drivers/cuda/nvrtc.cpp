#include "nvrtc.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <memory>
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

}  // namespace

void heddle_compile_cuda(const std::string& source, int capability, std::string& binary) {
  const int architecture = architecture_for(capability);
  const bool native = architecture == capability;
  // Only sm_90a has Hopper's matrix instructions.
  const std::string target = fmt::format("--gpu-architecture={}_{}{}", native ? "sm" : "compute",
                                         architecture, native && architecture == 90 ? "a" : "");
  const std::array options{target.c_str(), "--fmad=false"};

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner{&program,
                                                                            nvrtcDestroyProgram};
  if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    heddle::fail_device("NVRTC: {}",
                        fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  }
  binary = native ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                  : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}
