// What an op asks of a device, in the terms in which devices are measured.
#pragma once

#include <cstdint>
#include <string_view>

#include "ops/op.hpp"

namespace heddle::placement {

/// Each has a curve of time against amount. Amounts are bytes unless noted.
enum class Task : std::uint8_t {
  filter,
  /// Multiply-adds, in these three.
  wide_filter,
  gemm_f32,
  gemm_f64,
  gemv,
  map,
  reduce,
  sort_keys,
  sort_pairs,
  scan,
  /// Steps of bisection.
  search,
  upload,
  download,
  /// A light filter from host to host, whose transfers overlap.
  round_trip,
  /// The same three from page-locked memory.
  locked_upload,
  locked_download,
  locked_round_trip,
};
inline constexpr std::size_t task_count = 17;

struct Demand {
  Task task = Task::map;
  double amount = 0;
};

struct Load {
  /// A kernel takes about as long as the slower of these two.
  Demand traffic;
  Demand arithmetic;
  /// Of the arrays that are on the host.
  double read_bytes = 0;
  double written_bytes = 0;
  /// The device memory that it needs. 0 if it can be streamed.
  double room_bytes = 0;
  /// The time to compile it, in small filters.
  double compilation = 1;
  /// What sharing it among devices adds on the host, as bytes of a map.
  double sharing_bytes = 0;
  std::int64_t most_parts = 1;
  bool needs_f64 = false;
  bool needs_same_bits = false;
  /// The start of the id of every device that its engine runs on.
  std::string_view api;

  /// The same for loads whose times are off from the predicted ones by about the same factor.
  [[nodiscard]] std::uint64_t family() const noexcept;
};

/// Not for copies and fills, which run where their memory is.
Load load_of(const Op& op);

}  // namespace heddle::placement
