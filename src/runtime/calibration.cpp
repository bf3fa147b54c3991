#include "runtime/calibration.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/cache.hpp"
#include "core/clock.hpp"
#include "core/fail.hpp"
#include "cpu/backend.hpp"
#include "gpu/measure.hpp"
#include "runtime/advisor.hpp"
#include "runtime/registry.hpp"
#include "runtime/test_bed.hpp"

namespace heddle {
namespace {

using placement::DeviceProfile;
using placement::Probe;

// Seconds from the start. No kernel is compiled that is not expected to be done by the first.
constexpr double compiling_ends = 11;
constexpr double measuring_ends = 13.5;

struct Subject {
  Device device;
  DeviceProfile& profile;
  std::optional<TestBed> bed = {};
  /// How many sizes of each probe have their kernels.
  std::vector<std::size_t> ready = std::vector<std::size_t>(placement::probes().size());
};

class Calibrator {
 public:
  Calibration run() {
    std::vector<Device> all = devices();
    std::erase(all, Device{"reference"});
    result_.profile = {{}, {gpu_apis.begin(), gpu_apis.end()}, true};
    for (const Device& device : all)
      result_.profile.devices.push_back(placement::estimate(device.info()));
    for (std::size_t i = 0; i < all.size(); ++i)
      subjects_.push_back({all[i], result_.profile.devices[i]});

    for (Subject& subject : subjects_) guarded(subject, [&] { start(subject); });
    std::ranges::fill(subjects_[0].ready, std::numeric_limits<std::size_t>::max());
    guarded(subjects_[0], [&] { measure(subjects_[0]); });
    compile();
    for (std::size_t i = 1; i < subjects_.size(); ++i)
      guarded(subjects_[i], [&] { measure(subjects_[i]); });
    return std::move(result_);
  }

 private:
  template <class Work>
  void guarded(const Subject& subject, const Work& work) try {
    work();
  } catch (const std::exception& error) {
    const std::scoped_lock lock{mutex_};
    result_.problems.emplace(subject.device.id(), error.what());
  }

  [[nodiscard]] bool has_time(double until, double needed = 0) const {
    return seconds_since(start_) + needed < until;
  }

  void start(Subject& subject) {
    if (!subject.profile.is_cpu()) {
      if (!has_time(compiling_ends / 2) || !subjects_[0].bed) return;
      auto& backend = static_cast<gpu::Backend&>(subject.device.backend());
      subject.profile.compile_seconds = gpu::measure_compile_seconds(backend);
      subject.profile.start_seconds = backend.start_seconds() + loading_seconds(subject.device);
    }
    subject.bed.emplace(subject.device, subject.profile.is_cpu() ? nullptr : &*subjects_[0].bed);
  }

  /// Runs every probe once, on many threads, since compiling is most of the work.
  void compile() {
    const auto probes = placement::probes();
    const std::size_t gpus = subjects_.size() - 1;
    const bool has_card =
        std::ranges::any_of(subjects_, [](auto& s) { return s.device.info().kind != "cpu"; });
    std::atomic<std::size_t> next{0};
    const auto work = [&] {
      for (std::size_t job = next++; job < gpus * probes.size(); job = next++) {
        Subject& subject = subjects_[1 + job % gpus];
        const Probe& probe = probes[job / gpus];
        if (!subject.bed) continue;
        guarded(subject, [&] {
          subject.bed->warm_up(probe, subject.ready[job / gpus], subject.profile.compile_seconds,
                               [&](double seconds) { return has_time(compiling_ends, seconds); });
        });
      }
    };
    // Compilers for the processor's own cores take one kernel at a time.
    std::vector<std::jthread> threads(has_card ? cpu_backend().info().units - 1 : 0);
    for (std::jthread& thread : threads) thread = std::jthread{work};
    work();
  }

  void measure(Subject& subject) {
    if (!subject.bed) return;
    const auto probes = placement::probes();
    const auto in_time = [&] { return has_time(measuring_ends); };
    if (!subject.profile.is_cpu())
      subject.bed->measure_transfers(subject.ready[0] > 0, in_time, subject.profile);
    for (std::size_t i = 0; i < probes.size(); ++i)
      subject.bed->measure(probes[i], subject.ready[i], in_time, subject.profile);
    if (!subject.profile.is_cpu()) subject.bed->measure_staging(subject.profile);
  }

  Clock::time_point start_ = Clock::now();
  std::vector<Subject> subjects_;
  std::mutex mutex_;
  Calibration result_;
};

}  // namespace

void Calibration::require_stored() const {
  if (file) return;
  fail_input("calibrate: the profile cannot be written in {}; set HEDDLE_CACHE_DIR",
             cache::folder().value_or("any cache folder").string());
}

Calibration run_calibration() {
  Calibration result = Calibrator{}.run();
  result.file = placement::store_profile(result.profile);
  Advisor::instance().adopt(result.profile);
  return result;
}

void calibrate() { run_calibration().require_stored(); }

double measure_peak(const Device& device) {
  if (device.info().hardware == "host") return cpu::measure_peak();
  return gpu::measure_peak(static_cast<gpu::Backend&>(device.backend()));
}

}  // namespace heddle
