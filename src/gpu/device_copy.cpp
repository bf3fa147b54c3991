#include "gpu/device_copy.hpp"

#include <algorithm>
#include <bit>

#include "gpu/kernel_source.hpp"

namespace heddle::gpu {
namespace {
constexpr int pieces_per_thread = 4;
}

DeviceCopy::DeviceCopy(const Shape& shape, DType dtype, const Region& source, const Region& target,
                       Rows rows)
    : source_(source.buffer), target_(target.buffer) {
  arrange(shape, dtype, source, target, rows);
}

DeviceCopy::DeviceCopy(const FillOp& op) : source_(&buffer_of(op.output)), target_(source_) {
  const Region target = region_of(op.output);
  structure_.fill = true;
  arrange(op.output.shape(), op.dtype, target, target, target.rows);
  for (std::size_t i = 0; i < arguments_.pattern.size(); ++i) {
    arguments_.pattern[i] = op.value[i % size_of(op.dtype)];
  }
}

void DeviceCopy::arrange(const Shape& shape, DType dtype, const Region& source,
                         const Region& target, Rows rows) {
  Arguments& a = arguments_;
  a.source_offset = source.origin() + rows.first * source.strides[0];
  a.target_offset = target.origin() + rows.first * target.strides[0];
  std::int64_t stretch = size_of(dtype);
  std::int64_t low_bits =
      16 | a.source_offset | a.target_offset | source.misalignment | target.misalignment;
  int rank = 1;
  a.count = 1;
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    const std::int64_t extent = axis == 0 ? rows.count : shape[axis];
    if (extent == 1) continue;
    if (rank == 1 && source.strides[axis] == stretch && target.strides[axis] == stretch) {
      stretch *= extent;
      continue;
    }
    a.extents[rank] = extent;
    a.source_strides[rank] = source.strides[axis];
    a.target_strides[rank++] = target.strides[axis];
    a.count *= extent;
    low_bits |= source.strides[axis] | target.strides[axis];
  }
  const std::int64_t piece = std::int64_t{1}
                             << std::countr_zero(static_cast<std::uint64_t>(low_bits | stretch));
  a.extents[0] = stretch / piece;
  a.source_strides[0] = a.target_strides[0] = piece;
  a.count *= a.extents[0];
  const std::int64_t per_element = structure_.fill ? ceil_div(size_of(dtype), piece) : 1;
  structure_ = {piece, per_element, rank, structure_.fill, a.count >= std::int64_t{1} << 31};
}

bool DeviceCopy::is_plain() const noexcept {
  return structure_.rank == 1 && !structure_.fill && source_->is_pointer() == target_->is_pointer();
}

bool DeviceCopy::is_compiled(const Kernels& kernels) const {
  return is_plain() || kernels.contains(structure_);
}

std::string DeviceCopy::source(const Structure& structure, driver::Dialect dialect, int threads) {
  return KernelSource{dialect, threads, 1, 0}
      .define("Piece",
              structure.piece_bytes == 16 ? "uint4" : fmt::format("u{}", 8 * structure.piece_bytes))
      .define("Index", structure.huge ? "u64" : "u32")
      .define("RANK", structure.rank)
      .define("FILL", structure.fill)
      .define("PIECES_PER_ELEMENT", structure.pieces_per_element)
      .define("PIECES_PER_THREAD", pieces_per_thread)
      .include("copy")
      .text();
}

void DeviceCopy::run(Resources& device, Kernels& kernels, driver::Stream& stream,
                     Trace* trace) const {
  const Arguments& a = arguments_;
  if (is_plain()) {
    return time_on_device(trace, Phase::kernel, stream, [&] {
      stream.copy(*source_, a.source_offset, *target_, a.target_offset,
                  a.count * structure_.piece_bytes);
    });
  }
  const int threads = std::min(128, device.info.max_group_size);
  if (!kernels.contains(structure_)) {
    const std::string text = source(structure_, device.context->traits().dialect, threads);
    kernels.emplace(structure_, &device.kernels.get(text, trace));
  }
  time_on_device(trace, Phase::kernel, stream, [&] {
    stream.launch({kernels.at(structure_),
                   ceil_div(a.count, std::int64_t{threads} * pieces_per_thread), threads, 0,
                   std::array{source_, target_}, std::as_bytes(std::span{&a, 1})});
  });
}

}  // namespace heddle::gpu
