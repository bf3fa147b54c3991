// What the file system tells about GPUs and their drivers, without loading any.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::installed {

struct OpenclVendor {
  /// Empty where a variable names the library itself.
  std::filesystem::path file;
  std::string library;
};

/// The drivers that the OpenCL loader will try.
std::vector<OpenclVendor> opencl_vendors();

bool has_nvidia_card();
bool has_gpu();

/// Changes when a card, a driver, or a variable that hides devices does.
std::string fingerprint();

}  // namespace heddle::installed
