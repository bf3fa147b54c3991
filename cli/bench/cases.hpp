// What the suites of `heddle bench` time.
#pragma once

#include <array>
#include <functional>

#include "heddle/heddle.hpp"
#include "report.hpp"

namespace heddle::cli::bench {

inline constexpr std::array<std::string_view, 11> suite_names{
    "launch", "transfer", "vector", "gemv",  "gemm",        "convolution",
    "sobel",  "sort",     "scan",   "multi", "technologies"};

/// The inputs, and the outputs after them.
using Arrays = std::vector<View>;

enum class Technology : std::uint8_t { serial, par_unseq, openmp };
inline constexpr std::array<std::string_view, 3> technology_names{"serial", "par_unseq", "openmp"};

enum class Method : std::uint8_t {
  /// On the device's arrays, and from host to host.
  computation,
  /// From host to host, on each device and on all at once.
  shared,
  /// The same from page-locked memory.
  shared_locked,
  /// `size` calls on the device's arrays, and one wait.
  queued,
  waited,
  replayed,
  upload,
  download,
  locked_upload,
  locked_download,
  device_copy,
};

/// Between the host and a device.
constexpr bool is_transfer(Method method) noexcept {
  using enum Method;
  return method == upload || method == download || method == locked_upload ||
         method == locked_download;
}

struct Case {
  /// Without a device or times.
  Row row;
  Method method;
  /// On the host, with the inputs filled in.
  std::function<Arrays()> arrays;
  std::size_t inputs;
  std::function<Event(Queue&, const Arrays&)> call;
  /// Takes host arrays.
  std::function<Verification(const Arrays&)> check;
  /// The same in ordinary C++, if it is to be timed beside Heddle.
  std::function<void(Technology, const Arrays&)> plain = {};
};

/// The sizes of each case ascend.
std::vector<Case> cases_of(std::string_view suite, bool quick);

}  // namespace heddle::cli::bench
