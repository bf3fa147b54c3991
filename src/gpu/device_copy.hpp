// Copies and fills within one device's memory.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "gpu/region.hpp"

namespace heddle::gpu {

class DeviceCopy {
 public:
  /// Copies `rows` of an array of this shape. The regions must not overlap.
  DeviceCopy(const Shape& shape, DType dtype, const Region& source, const Region& target,
             Rows rows);
  explicit DeviceCopy(const FillOp& op);

  /// What a copy kernel is compiled for.
  struct Structure {
    std::int64_t piece_bytes;
    /// More than one where a fill's target is not aligned.
    std::int64_t pieces_per_element;
    int rank;
    bool fill;
    bool huge;

    auto operator<=>(const Structure&) const = default;
  };
  using Kernels = std::map<Structure, const driver::Kernel*>;

  [[nodiscard]] bool is_compiled(const Kernels& kernels) const;
  void run(Resources& device, Kernels& kernels, driver::Stream& stream, Trace* trace) const;

  static std::string source(const Structure& structure, driver::Dialect dialect, int threads);

 private:
  /// Mirrors Arguments in kernels/copy.cl. The innermost axis runs over a contiguous stretch.
  struct Arguments {
    using Axes = std::array<std::int64_t, max_rank + 1>;
    std::int64_t count;
    Axes extents;
    std::int64_t source_offset;
    Axes source_strides;
    std::int64_t target_offset;
    Axes target_strides;
    std::array<std::byte, 16> pattern;
  };

  void arrange(const Shape& shape, DType dtype, const Region& source, const Region& target,
               Rows rows);
  [[nodiscard]] bool is_plain() const noexcept;

  const driver::Buffer* source_;
  const driver::Buffer* target_;
  Structure structure_{};
  Arguments arguments_{};
};

}  // namespace heddle::gpu
