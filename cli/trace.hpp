// The timeline that --trace writes.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/clock.hpp"

namespace heddle::cli {

struct TraceSpan {
  std::string name;
  /// Spans of one track do not overlap.
  std::string track;
  std::string file;
  double start_seconds;
  double seconds;
};

/// Collects spans from any thread. Without a path it does nothing.
class Trace {
 public:
  explicit Trace(std::optional<std::filesystem::path> path);

  /// `lane` tells apart what one thread has running at the same time.
  void add(std::string_view name, std::string_view lane, const std::filesystem::path& file,
           Clock::time_point start, double seconds);
  /// A step on this thread that ends now.
  void add_step(std::string_view name, const std::filesystem::path& file, Clock::time_point start) {
    add(name, "host", file, start, seconds_since(start));
  }

  void write() const;

 private:
  std::optional<std::filesystem::path> path_;
  Clock::time_point origin_ = Clock::now();
  std::mutex mutex_;
  std::map<std::thread::id, std::size_t> threads_;
  std::vector<TraceSpan> spans_;
};

}  // namespace heddle::cli
