// What a GPU plug-in provides: memory, streams, a compiler, launches and the vendor's BLAS.
// Every failure is a DeviceError. Any thread may make any call.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/blas.hpp"
#include "heddle/device.hpp"
#include "heddle/error.hpp"

namespace heddle::driver {

/// Freeing memory and trying again may help.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

/// Device memory, aligned to 16 bytes at least unless it wraps the host's.
class Buffer : public Resource {};

class PageLocked : public Resource {
 public:
  [[nodiscard]] virtual std::byte* data() const noexcept = 0;
};

class Kernel : public Resource {
 public:
  /// The most threads that a group of this kernel can have.
  [[nodiscard]] virtual int max_threads() const noexcept = 0;
};

/// A point in a stream.
class Marker : public Resource {
 public:
  virtual void wait() = 0;
  [[nodiscard]] virtual bool reached() = 0;
};

/// The time that the device took over some commands.
class Interval : public Resource {
 public:
  struct Times {
    std::chrono::steady_clock::time_point start;
    double seconds;
  };
  /// Waits for the commands.
  [[nodiscard]] virtual Times times() = 0;
};

/// Commands that start with one call.
class Graph : public Resource {};

/// Every kernel is named `run`, and takes its buffers and then one struct by value.
struct Launch {
  const Kernel* kernel;
  std::int64_t groups;
  int threads;
  std::int64_t local_bytes;
  std::span<const Buffer* const> buffers;
  std::span<const std::byte> arguments;
};

inline constexpr std::size_t max_kernel_buffers = 5;

struct Place {
  const Buffer* buffer;
  std::int64_t offset;
};

/// Commands run in order. Memory that one names must stay alive and untouched until it has run.
class Stream : public Resource {
 public:
  virtual void upload(const std::byte* source, const Buffer& target, std::int64_t offset,
                      std::int64_t bytes) = 0;
  virtual void download(const Buffer& source, std::int64_t offset, std::byte* target,
                        std::int64_t bytes) = 0;
  virtual void copy(const Buffer& source, std::int64_t source_offset, const Buffer& target,
                    std::int64_t target_offset, std::int64_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;
  /// Multiplies through the vendor's library, if Context::blas_problem allows. A, B, then C.
  virtual void gemm(const BlasGemm& product, const std::array<Place, 3>& matrices) = 0;
  /// Waits until what was written to a buffer from Context::wrap is in the host's memory.
  virtual void publish(const Buffer& /*wrapped*/, std::int64_t /*bytes*/) {}

  /// After the commands so far.
  [[nodiscard]] virtual std::shared_ptr<Marker> mark() = 0;
  /// The marker is from a stream of the same context.
  virtual void wait_for(Marker& marker) = 0;
  /// Starts the commands so far, on a driver that holds them back.
  virtual void flush() {}
  virtual void finish() = 0;
  /// Times what `commands` puts on this stream, which is one command at least.
  [[nodiscard]] virtual std::unique_ptr<Interval> time(const std::function<void()>& commands) = 0;

  /// Collects what `commands` puts on this stream, without running it. Null, with `commands` not
  /// called, if the driver has no graphs.
  [[nodiscard]] virtual std::unique_ptr<Graph> capture(const std::function<void()>& /*commands*/) {
    return nullptr;
  }
  virtual void launch(const Graph& /*graph*/) {}
};

enum class Dialect { cuda, opencl };

/// What kernels must be shaped to, beyond DeviceInfo.
struct Traits {
  Dialect dialect;
  /// The local memory that the groups on one compute unit share.
  std::int64_t unit_local_bytes;
  std::int64_t max_argument_bytes;
  std::int64_t max_buffer_bytes;
  /// Everything but the source that decides what compile() gives.
  std::string compiler;
  bool has_hopper_tensor_cores = false;
};

/// One opened device. It outlives all that it makes.
class Context : public Resource {
 public:
  [[nodiscard]] virtual const Traits& traits() const noexcept = 0;
  [[nodiscard]] virtual std::unique_ptr<Buffer> allocate(std::int64_t bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<PageLocked> allocate_page_locked(std::int64_t bytes) = 0;
  /// The host's memory as a buffer, without a copy. Null unless the device shares host memory.
  [[nodiscard]] virtual std::unique_ptr<Buffer> wrap(const std::byte* /*data*/,
                                                     std::int64_t /*bytes*/, bool /*writable*/) {
    return nullptr;
  }
  [[nodiscard]] virtual std::unique_ptr<Stream> make_stream() = 0;
  /// Loads the vendor's BLAS. Gives the reason if that fails, and otherwise nothing.
  [[nodiscard]] virtual const std::string& blas_problem() = 0;
  /// Source to a binary that may be stored.
  [[nodiscard]] virtual std::string compile(const std::string& source) = 0;
  [[nodiscard]] virtual std::unique_ptr<Kernel> load(const std::string& binary) = 0;
};

struct DeviceEntry {
  /// The runtime fills in the id.
  DeviceInfo info;
  /// Takes the id, with which its errors begin.
  std::function<std::unique_ptr<Context>(const std::string& id)> open;
};

struct PlatformEntry {
  std::string name;
  std::string version;
  std::string problem;
  std::vector<DeviceEntry> devices;
};

/// What a plug-in exports as `heddle_list_platforms`. Throws if the driver cannot start.
using ListPlatforms = void(std::vector<PlatformEntry>& platforms);

}  // namespace heddle::driver
