// What a GPU plug-in provides: memory, streams, a compiler, launches and the vendor's BLAS.
// Every failure is a DeviceError. Any thread may make any call.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/blas.hpp"
#include "core/memory.hpp"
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
class Buffer : public Resource {
 public:
  [[nodiscard]] bool is_pointer() const noexcept { return !address.buffer; }

  /// Holds the driver's own handle or pointer.
  detail::Address address{this, 0};
  /// The caller has been given that, so streams that Heddle does not know may be using it.
  mutable std::atomic<bool> is_lent = false;
};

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

/// An array if it has a buffer, whose offset is 0 unless that is a pointer. Otherwise a number.
struct UserArgument {
  Place array;
  std::span<const std::byte> number;
};

struct UserLaunch {
  const Kernel* kernel;
  std::array<std::int64_t, 3> groups;
  std::array<std::int64_t, 3> threads;
  std::int64_t local_bytes;
  std::span<const UserArgument> arguments;
};

/// A kernel of the caller's, in a form that may be stored.
struct UserBinary {
  std::string binary;
  std::string symbol;
  /// Their types as the compiler spells them, such as "float const*".
  std::vector<std::string> parameters;
};

/// Commands run in order. Memory that one names must stay alive and untouched until it has run.
class Stream : public Resource {
 public:
  virtual void upload(const std::byte* source, const Buffer& target, std::int64_t offset,
                      std::int64_t bytes) = 0;
  virtual void download(const Buffer& source, std::int64_t offset, std::byte* target,
                        std::int64_t bytes) = 0;
  /// Both buffers are pointers, or neither is.
  virtual void copy(const Buffer& source, std::int64_t source_offset, const Buffer& target,
                    std::int64_t target_offset, std::int64_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;
  virtual void launch(const UserLaunch& launch) = 0;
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

  /// Gives the driver's own stream or queue, on which the caller may then put commands too.
  virtual void* share() = 0;
  /// A stream that is shared or adopted takes commands only within this.
  virtual void borrow(const std::function<void()>& commands) { commands(); }

  /// Whether finish() has returned since the last command, so that no marker is needed.
  [[nodiscard]] bool is_idle() const noexcept { return finished_ == commands_; }

 protected:
  /// Counts a command once it is on the stream, or has failed half way.
  struct Command {
    ~Command() { ++stream.commands_; }
    Stream& stream;
  };

  template <class Wait>
  void finish_by(const Wait& wait) {
    const std::int64_t before = commands_;
    wait();
    finished_ = before;
  }

 private:
  std::atomic<std::int64_t> commands_ = 0;
  std::atomic<std::int64_t> finished_ = -1;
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

/// Where a caller's stream or memory belongs, in the driver's own handles.
struct Home {
  /// Null where Heddle and its callers share one context.
  void* context;
  std::intptr_t device;

  friend auto operator<=>(const Home&, const Home&) = default;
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

  /// Throws InputError with the log. `fuses` lets the compiler join products and sums as it likes.
  [[nodiscard]] virtual UserBinary compile(const std::string& source, const std::string& kernel,
                                           bool fuses) = 0;
  [[nodiscard]] virtual std::unique_ptr<Kernel> load(const UserBinary& compiled) = 0;

  [[nodiscard]] virtual Home home() const noexcept = 0;
  /// These two throw InputError for what is not of this context, or cannot serve.
  [[nodiscard]] virtual std::unique_ptr<Stream> adopt_stream(void* handle) = 0;
  /// `bytes` of the caller's from `first` on, which this restates in terms of the result's address.
  [[nodiscard]] virtual std::unique_ptr<Buffer> adopt_memory(detail::Address& first,
                                                             std::int64_t bytes) = 0;
  /// Waits for all streams, the caller's too. False if the driver cannot.
  virtual bool finish_all() { return false; }
};

struct DeviceEntry {
  /// The runtime fills in the id.
  DeviceInfo info;
  /// Takes the id, with which its errors begin.
  std::function<std::unique_ptr<Context>(const std::string& id)> open;
  /// As Home::device.
  std::intptr_t handle = 0;
};

struct PlatformEntry {
  std::string name;
  std::string version;
  std::string problem;
  std::vector<DeviceEntry> devices;
};

/// What a plug-in exports as `heddle_list_platforms`. Throws if the driver cannot start.
using ListPlatforms = void(std::vector<PlatformEntry>& platforms);

/// `heddle_home_of_stream`, and for CUDA `heddle_home_of_pointer`. Throws InputError for a
/// stranger.
using FindHome = void(const void* handle, Home& home);

/// `heddle_entry_at`, for a context that the caller has made.
using EntryAt = void(const Home& home, DeviceEntry& entry);

}  // namespace heddle::driver
