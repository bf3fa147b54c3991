// How long a launch takes, estimated from what one of its groups does. It only has to rank the
// shapes that the planner may choose from; no choice changes a result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "gpu/pass.hpp"

namespace heddle::gpu {

class TileWork {
 public:
  TileWork(int width, int height, int threads)
      : width_(width), height_(height), threads_(threads) {}

  /// A phase in which the threads share `items`, each of so many instructions and of so many
  /// four-float accesses to local memory.
  void add(std::int64_t items, double instructions, double local_quads);
  /// The group starts to load so many times, loads so many pixels, and each thread waits so often.
  void add_loading(std::int64_t starts, std::int64_t pixels, std::int64_t waits);
  /// Instructions that are fetched once, which a small image cannot hide.
  void add_code(double instructions) { code_ += instructions; }
  void use_registers(int count) { registers_ = std::max(registers_, count); }

  /// Ranks two ways to do the same phase.
  [[nodiscard]] double effort() const;
  /// How many groups fit on one compute unit.
  [[nodiscard]] int resident_groups(const Target& target, std::int64_t local_bytes) const;
  /// Clock cycles for an image of the target's size class.
  [[nodiscard]] double cycles(const Group& group, const Target& target,
                              std::int64_t local_bytes) const;

 private:
  int width_;
  int height_;
  int threads_;
  int registers_ = 64;
  double loaded_pixels_ = 0;
  double code_ = 0;
  /// Cycles of a compute unit's schedulers, of its local memory, and of the busiest thread.
  double issue_ = 0;
  double local_ = 0;
  double serial_ = 0;
};

}  // namespace heddle::gpu
