// heddle doctor. Every driver is loaded in a child process alone, so this one survives them all.
#include "doctor.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "commands.hpp"
#include "core/cache.hpp"
#include "core/installed.hpp"
#include "core/os.hpp"
#include "heddle/heddle.hpp"
#include "isolated.hpp"
#include "json.hpp"
#include "placement/profile.hpp"
#include "runtime/registry.hpp"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// The name of the usual vendor file, and the library that it holds.
constexpr std::pair<std::string_view, std::string_view> known_drivers[] = {
    {"nvidia", "libnvidia-opencl.so.1"},
    {"amdocl64", "libamdocl64.so"},
    {"intel", "intel-opencl/libigdrcl.so"},
    {"pocl", "libpocl.so.2"},
    {"rusticl", "libRusticlOpenCL.so.1"}};

void load_opencl_driver(const std::string& library) {
  os::library_symbol(library, "clGetExtensionFunctionAddress");
}

/// The id and the name of each. Throws the driver's reason if there is none.
Texts list_devices(std::string_view api) {
  Texts found;
  Texts problems;
  for (const Platform& platform : platforms(api)) {
    if (!platform.problem.empty()) problems.push_back(platform.problem);
    for (const Device& device : platform.devices)
      found.insert(found.end(), {device.id(), device.name()});
  }
  if (found.empty()) throw DeviceError(fmt::format("{}", fmt::join(problems, "; ")));
  return found;
}

Texts say_hello(const std::string& id) {
  std::vector<float> x(1000), y(1000, 0.5F), sums(1000);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i);
  Queue queue{id};
  add(queue, view(x, {1000}), view(y, {1000}), view(sums, {1000})).wait();
  const Verification check =
      verify(Elementwise::add, view(x, {1000}), view(y, {1000}), view(sums, {1000}));
  if (!check.passed()) throw DeviceError(to_string(check));
  return {};
}

class Doctor {
 public:
  explicit Doctor(const DoctorOptions& options) : options_(options) {
    std::string pattern = fs::temp_directory_path() / "heddle-doctor-XXXXXX";
    if (!mkdtemp(pattern.data()))
      fail_input("{}: no folder can be made there; set TMPDIR", fs::temp_directory_path().string());
    scratch_ = pattern;
  }
  ~Doctor() {
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
  }

  std::vector<Finding> examine() {
    check_device("cpu", Device{"cpu"}.name());
    check_cuda();
    check_opencl();
    check_cache();
    return findings_;
  }

 private:
  void note(Finding finding) {
    finding.detail = finding.detail.substr(0, finding.detail.find('\n'));
    if (!options_.json) {
      fmt::print("{:<8} {}: {}\n", finding.status, finding.subject, finding.detail);
      if (!finding.advice.empty()) fmt::print("{:<8} {}\n", "", finding.advice);
      std::fflush(stdout);
    }
    findings_.push_back(std::move(finding));
  }

  /// The child's OpenCL loader sees only `libraries`, if they are given.
  Isolated probe(const std::function<Texts()>& work, const std::optional<Texts>& libraries = {},
                 double patience = 1) {
    const fs::path own = scratch_ / fmt::to_string(++probes_);
    return run_isolated(patience * options_.timeout, [&] {
      fs::create_directory(own);
      // An empty cache makes the compiler take part.
      setenv("HEDDLE_CACHE_DIR", own.c_str(), 1);
      if (libraries) {
        for (std::size_t i = 0; i < libraries->size(); ++i)
          std::ofstream{own / fmt::format("{}.icd", i)} << (*libraries)[i] << '\n';
        setenv("OCL_ICD_VENDORS", own.c_str(), 1);
        unsetenv("OCL_ICD_FILENAMES");
      }
      return work();
    });
  }

  std::string plugin_problem(const char* name, const char* symbol) {
    return probe([=] { return os::plugin_symbol(name, symbol), Texts{}; }).failure;
  }

  void check_device(const std::string& id, const std::string& name,
                    const std::optional<Texts>& libraries = {}) {
    const std::string failure = probe([&] { return say_hello(id); }, libraries, 4).failure;
    if (failure.empty()) return note({id, "ok", name + " ran a kernel"});
    note({id, "failed", fmt::format("{} could not run a kernel: {}", name, failure),
          "Update or reinstall its driver, and see that no other program has filled its memory."});
  }

  void check_devices(const Texts& listed, const std::optional<Texts>& libraries = {}) {
    for (std::size_t i = 0; i + 1 < listed.size(); i += 2)
      check_device(listed[i], listed[i + 1], libraries);
  }

  void check_cuda() {
    const Isolated listed = probe([] { return list_devices("cuda"); });
    const bool is_wanted = listed.died || installed::has_nvidia_card();
    if (listed.failure.empty()) {
      note({"CUDA driver", "ok", "it has started"});
    } else if (listed.failure.contains("has no cuda plug-in")) {
      note({"CUDA driver", is_wanted ? "warning" : "absent", listed.failure,
            "For an NVIDIA card, install the CUDA toolkit, 12 or later, and build Heddle again."});
    } else {
      note({"CUDA driver", is_wanted ? "failed" : "absent", listed.failure,
            "For an NVIDIA card, install or update its driver until nvidia-smi lists it, and check "
            "CUDA_VISIBLE_DEVICES."});
    }
    const std::string problem = plugin_problem("nvrtc", "heddle_compile_cuda");
    note(problem.empty() ? Finding{"NVRTC", "ok", "it loads"}
                         : Finding{"NVRTC", listed.texts.empty() ? "absent" : "failed", problem,
                                   "CUDA needs it: install the toolkit's NVRTC, or add its folder "
                                   "to LD_LIBRARY_PATH."});
    check_devices(listed.texts);
  }

  /// Whether the loader can go through it unharmed.
  bool check_vendor(const installed::OpenclVendor& vendor) {
    const std::string subject = vendor.file.empty() ? vendor.library : vendor.file.string();
    Isolated listed = probe([&] { return load_opencl_driver(vendor.library), Texts{}; });
    const bool loads = listed.failure.empty();
    if (loads) listed = probe([] { return list_devices("opencl"); }, Texts{vendor.library});
    if (listed.died) {
      note({subject, "failed", listed.failure,
            "Reinstall that driver, or remove this entry: it can stop any program that lists "
            "OpenCL devices."});
    } else if (!loads) {
      note({subject, "warning", listed.failure,
            vendor.library.ends_with('\r')
                ? "Save the file with Unix line ends."
                : "Install the driver that it names, or remove this entry."});
    } else if (listed.texts.empty()) {
      note({subject, "absent", vendor.library + " has no device",
            "If it should have, see that you may open /dev/dri/render*, usually through the group "
            "'render'."});
    } else {
      note({subject, "ok", fmt::format("{} has {}", vendor.library, listed.texts[1])});
    }
    return !listed.died;
  }

  void look_for_unregistered(const std::vector<installed::OpenclVendor>& vendors) {
    for (const auto& [file, library] : known_drivers) {
      const std::string name = fs::path{library}.filename();
      const std::string stem = name.substr(0, name.find('.'));
      if (std::ranges::any_of(vendors, [&](auto& vendor) { return vendor.library.contains(stem); }))
        continue;
      const std::string path =
          name == library ? name : fmt::format("/usr/lib/x86_64-linux-gnu/{}", library);
      if (!probe([&] { return load_opencl_driver(path), Texts{}; }).failure.empty()) continue;
      note({name, "warning", "this OpenCL driver is installed, but not registered",
            fmt::format("Run: echo {} | sudo tee {}/{}.icd", path,
                        os::environment("OCL_ICD_VENDORS").value_or("/etc/OpenCL/vendors"), file)});
    }
  }

  void check_opencl() {
    if (const std::string problem = plugin_problem("opencl", "heddle_list_platforms");
        !problem.empty()) {
      return note(
          {"OpenCL loader", installed::has_gpu() ? "warning" : "absent", problem,
           "Install a loader, such as Debian's ocl-icd-opencl-dev, and build Heddle with it."});
    }
    const auto vendors = installed::opencl_vendors();
    note({"OpenCL loader", vendors.empty() ? "absent" : "ok",
          vendors.empty() ? "it loads, but no driver is registered" : "it loads",
          vendors.empty() ? "Install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU, and "
                            "check OCL_ICD_VENDORS."
                          : ""});
    Texts harmless;
    for (const auto& vendor : vendors) {
      if (check_vendor(vendor)) harmless.push_back(vendor.library);
    }
    look_for_unregistered(vendors);
    const auto libraries =
        harmless.size() == vendors.size() ? std::nullopt : std::optional{harmless};
    const Isolated listed = probe([] { return list_devices("opencl"); }, libraries);
    if (listed.died)
      note({"OpenCL drivers", "failed", "loaded together, " + listed.failure,
            "Name one vendor file at a time in OCL_ICD_VENDORS."});
    check_devices(listed.texts, libraries);
  }

  void check_cache() {
    const std::string folder =
        cache::folder().value_or("neither HOME nor XDG_CACHE_HOME is set, so there").string();
    if (const auto written = cache::write("kernels", "doctor", "")) {
      fs::remove(*written);
      note({"cache", "ok", folder + " can be written"});
    } else {
      note({"cache", "warning",
            folder + " cannot be written, so every run compiles its kernels again",
            "Set HEDDLE_CACHE_DIR to a folder that you can write, and others cannot."});
    }
    const auto profile = placement::load_profile(Device{"cpu"}.info());
    note(profile && profile->calibrated
             ? Finding{"profile", "ok", "this machine has been calibrated"}
             : Finding{"profile", "absent", "devices are chosen from estimates",
                       "Run: heddle calibrate"});
  }

  const DoctorOptions& options_;
  fs::path scratch_;
  int probes_ = 0;
  std::vector<Finding> findings_;
};

}  // namespace

Status run(const DoctorOptions& options) {
  const std::vector<Finding> findings = Doctor{options}.examine();
  if (options.json) fmt::print("{}", to_json(findings));
  return std::ranges::contains(findings, "failed", &Finding::status) ? Status::device_failed
                                                                     : Status::done;
}

}  // namespace heddle::cli
