// How long a launch takes, estimated from what one of its groups does. It only has to rank the
// shapes that the planner may choose from; no choice changes a result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "gpu/pass.hpp"

namespace heddle::gpu {

extern double P[24]; //TEMP

class TileWork {
 public:
  TileWork(int pixels, int threads) : pixels_(pixels), threads_(threads) {}

  /// A phase in which the threads share `items`, each of so many instructions and of so many
  /// four-float accesses to local memory.
  void add(std::int64_t items, double instructions, double local_quads);
  /// Times that a thread waits for global memory.
  void add_waits(std::int64_t count) { waits_ += static_cast<double>(count); }
  void use_registers(int count) { registers_ = std::max(registers_, count); }

  /// Ranks two ways to do the same phase.
  [[nodiscard]] double effort() const;
  /// How many groups fit on one compute unit.
  [[nodiscard]] int resident_groups(const Target& target, std::int64_t local_bytes) const;
  /// Clock cycles for an image of the target's size class.
  [[nodiscard]] double cycles(const Group& group, const Target& target, std::int64_t local_bytes) const;

 private:
  int pixels_;
  int threads_;
  int registers_ = 48;
  double waits_ = 0;
  /// Cycles of a compute unit's schedulers, of its local memory, and of the busiest thread.
  double issue_ = 0;
  double local_ = 0;
  double serial_ = 0;
};

}  // namespace heddle::gpu
