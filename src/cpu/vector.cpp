#include "cpu/vector.hpp"

#include <array>
#include <cstring>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "core/strided.hpp"
#include "cpu/machine.hpp"
#include "cpu/per_thread.hpp"
#include "cpu/vector_kernels.hpp"

namespace heddle::cpu {
namespace {

constexpr std::int64_t piece_bytes = 64 << 10;
constexpr std::int64_t max_tasks = 256;

/// Cuts a shape into boxes of consecutive elements, small enough to be gathered in the cache. The
/// cuts do not depend on the threads, so neither does a sum.
class Pieces {
 public:
  Pieces(const Shape& shape, std::int64_t element_bytes) : shape_(shape), axis_(shape.rank() - 1) {
    if (shape.size() == 0) return;
    std::int64_t room = piece_bytes / element_bytes;
    for (; axis_ > 0 && shape[axis_] <= room; --axis_) room /= shape[axis_];
    length_ = room;
    count_ = cuts_ = ceil_div(shape[axis_], length_);
    for (std::size_t axis = 0; axis < axis_; ++axis) count_ *= shape[axis];
  }

  struct Piece {
    std::array<std::int64_t, max_rank> first;
    Shape shape;

    [[nodiscard]] std::byte* start_in(const ConstView& view) const {
      const Strides& s = view.strides();
      return const_cast<std::byte*>(view.data()) + first[0] * s[0] + first[1] * s[1] +
             first[2] * s[2] + first[3] * s[3];
    }
  };

  [[nodiscard]] std::int64_t tasks() const noexcept { return std::min(count_, max_tasks); }

  /// Calls `visit(task, piece)` for each piece; those of one task in order, on one thread.
  template <class Visit>
  void for_each(double work, const Visit& visit) const {
    const auto run = [&](std::int64_t task) {
      const os::IeeeScope ieee;
      if (count_ == 1) return visit(task, Piece{{}, shape_});
      for (std::int64_t i = count_ * task / tasks(); i < count_ * (task + 1) / tasks(); ++i)
        visit(task, piece(i));
    };
    parallel_for(tasks(), run, threads_for(work));
  }

 private:
  [[nodiscard]] Piece piece(std::int64_t index) const {
    std::array<std::int64_t, max_rank> first{};
    std::array<std::int64_t, max_rank> extents{shape_[0], shape_[1], shape_[2], shape_[3]};
    first[axis_] = index % cuts_ * length_;
    extents[axis_] = std::min(length_, shape_[axis_] - first[axis_]);
    index /= cuts_;
    for (std::size_t axis = axis_; axis-- > 0; index /= shape_[axis]) {
      first[axis] = index % shape_[axis];
      extents[axis] = 1;
    }
    return {first, Shape{std::span{extents}.first(shape_.rank())}};
  }

  const Shape& shape_;
  std::size_t axis_;
  std::int64_t length_ = 0;
  std::int64_t cuts_ = 0;
  std::int64_t count_ = 0;
};

using Piece = Pieces::Piece;

bool is_contiguous(const ConstView& view, const Piece& piece) {
  const Strides dense = dense_strides(piece.shape, size_of(view.dtype()));
  for (std::size_t axis = 0; axis < piece.shape.rank(); ++axis) {
    if (piece.shape[axis] > 1 && view.strides()[axis] != dense[axis]) return false;
  }
  return is_aligned(view);
}

template <class T>
T* scratch(int index) {
  struct Buffers {
    alignas(64) T elements[3][piece_bytes / sizeof(T)];
  };
  return per_thread<Buffers>().elements[index];
}

template <class T>
const T* gathered(const ConstView& view, const Piece& piece, int index) {
  if (is_contiguous(view, piece)) return reinterpret_cast<const T*>(piece.start_in(view));
  copy_strided(piece.shape, sizeof(T), piece.start_in(view), view.strides(),
               reinterpret_cast<std::byte*>(scratch<T>(index)),
               dense_strides(piece.shape, sizeof(T)));
  return scratch<T>(index);
}

long double combine(Reduction kind, long double a, long double b) {
  if (kind != Reduction::min && kind != Reduction::max) return a + b;
  const bool below = a < b || (a == b && std::signbit(a));
  return std::isnan(a) || (!std::isnan(b) && below == (kind == Reduction::min)) ? a : b;
}

template <class T>
long double reduce_scaled(const ReduceOp& op, T scale) {
  constexpr long double infinity = std::numeric_limits<long double>::infinity();
  long double total =
      op.kind == Reduction::min ? infinity : (op.kind == Reduction::max ? -infinity : 0);
  const Pieces pieces{op.x.shape(), sizeof(T)};
  std::array<long double, max_tasks> parts;
  std::fill_n(parts.begin(), pieces.tasks(), total);
  pieces.for_each(op.work(), [&](std::int64_t task, const Piece& piece) {
    const T* x = gathered<T>(op.x, piece, 0);
    const T* y = op.kind == Reduction::dot ? gathered<T>(op.y, piece, 1) : x;
    parts[task] = combine(op.kind, parts[task],
                          vector_kernels<T>().reduce(op.kind, scale, x, y, piece.shape.size()));
  });
  for (std::int64_t task = 0; task < pieces.tasks(); ++task)
    total = combine(op.kind, total, parts[task]);
  return total;
}

template <class T>
long double norm_of(const ReduceOp& op) {
  using Range = NormRange<T>;
  const long double squares = reduce_scaled<T>(op, 1);
  if (!std::isinf(squares) && !(squares < Range::least)) return std::sqrt(squares);
  const T scale = std::isinf(squares) ? 1 / Range::scale : Range::scale;
  return std::sqrt(reduce_scaled<T>(op, scale)) / scale;
}

}  // namespace

void map(const MapOp& op) {
  const bool in_place = is_same_view(op.x, op.output) || is_same_view(op.y, op.output);
  const bool streamed = !in_place && 3 * op.x.bytes() > shared_cache_bytes();
  visit_floating(op.x.dtype(), [&]<class T>(T) {
    Pieces{op.x.shape(), sizeof(T)}.for_each(
        op.work(), [&](std::int64_t /*task*/, const Piece& piece) {
          const bool direct = is_contiguous(op.output, piece);
          T* out = direct ? reinterpret_cast<T*>(piece.start_in(op.output)) : scratch<T>(2);
          vector_kernels<T>().map(op.kind, op.alpha, gathered<T>(op.x, piece, 0),
                                  gathered<T>(op.y, piece, 1), out, piece.shape.size(),
                                  streamed && direct);
          if (direct) return;
          copy_strided(piece.shape, sizeof(T), reinterpret_cast<std::byte*>(out),
                       dense_strides(piece.shape, sizeof(T)), piece.start_in(op.output),
                       op.output.strides());
        });
  });
}

void reduce(const ReduceOp& op) {
  const os::IeeeScope ieee;
  visit_floating(op.x.dtype(), [&]<class T>(T) {
    const auto result =
        static_cast<T>(op.kind == Reduction::norm ? norm_of<T>(op) : reduce_scaled<T>(op, 1));
    std::memcpy(op.output.data(), &result, sizeof result);
  });
}

}  // namespace heddle::cpu
