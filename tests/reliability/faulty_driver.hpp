// Stands between the plug-ins and the real CUDA and OpenCL drivers, counts their objects, and makes
// calls fail.
#pragma once

#include <cstdint>

namespace heddle::test {

enum class Failure : std::uint8_t { refusal, out_of_memory, lost_device };

/// While it lives, the driver call with this number from now fails. So do all after it if the
/// device is lost. Calls that release an object are not counted, and work.
class Injection {
 public:
  Injection(Failure failure, std::int64_t call);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  /// The function that failed first, or null if there were not that many calls.
  [[nodiscard]] static const char* victim();
};

/// Buffers, streams, events, kernels and so on that have been made and not released.
std::int64_t live_driver_objects();

}  // namespace heddle::test
