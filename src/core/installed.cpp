#include "core/installed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/os.hpp"

namespace heddle::installed {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries{fs::directory_iterator{folder, ignored}, {}};
  std::ranges::sort(entries);
  return entries;
}

std::string first_line(const fs::path& file) {
  std::ifstream stream{file};
  std::string line;
  std::getline(stream, line);
  return line;
}

}  // namespace

std::vector<OpenclVendor> opencl_vendors() {
  const fs::path usual = os::environment("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
  const fs::path chosen = os::environment("OCL_ICD_VENDORS").value_or(usual);
  std::vector<OpenclVendor> vendors;
  if (chosen.extension() == ".icd") {
    const bool in_usual = !chosen.has_parent_path() && is_there(usual / chosen);
    const fs::path file = in_usual ? usual / chosen : chosen;
    vendors.push_back({file, first_line(file)});
  } else if (chosen.filename().string().contains(".so")) {
    vendors.push_back({{}, chosen});
  }
  for (const fs::path& file : entries_of(chosen)) {
    if (file.extension() == ".icd") vendors.push_back({file, first_line(file)});
  }
  // Khronos's loader reads this as well.
  std::istringstream libraries{os::environment("OCL_ICD_FILENAMES").value_or("")};
  for (std::string library; std::getline(libraries, library, ':');)
    vendors.push_back({{}, library});
  return vendors;
}

// /dev/dxg is any GPU under WSL.
bool has_nvidia_card() { return is_there("/dev/nvidiactl") || is_there("/dev/dxg"); }

bool has_gpu() { return has_nvidia_card() || is_there("/dev/dri/renderD128"); }

std::string fingerprint() {
  std::string text = first_line("/proc/driver/nvidia/version");
  for (const char* folder : {"/proc/driver/nvidia/gpus", "/dev/dri"}) {
    for (const fs::path& entry : entries_of(folder)) text += ' ' + entry.filename().string();
  }
  for (const auto& [file, library] : opencl_vendors()) {
    std::error_code ignored;
    text += fmt::format(" {}@{}", library,
                        fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "POCL_DEVICES", "HEDDLE_DEVICE_MEMORY"})
    text += ' ' + os::environment(name).value_or("-");
  return text;
}

}  // namespace heddle::installed
