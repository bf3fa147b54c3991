#include <array>
#include <bit>

#include "core/arithmetic.hpp"
#include "cpu/line.hpp"
#include "cpu/machine.hpp"
#include "cpu/primitives.hpp"

namespace heddle::cpu {
namespace {

template <class T>
class Search {
 public:
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  explicit Search(const SearchOp& op) : op_(op), keys_(op.sorted), order_(dtype_of<T>, {}) {}

  /// Several searches take their steps together, so that their cache misses overlap.
  void answer_queries(std::int64_t first, std::int64_t end) const {
    constexpr std::int64_t together = 16;
    const Line<Bits> queries{*op_.queries};
    const bool upper = op_.kind == SearchOp::Kind::upper;
    for (; first < end; first += together) {
      std::array<Bits, together> wanted;
      std::array<std::int64_t, together> passed{};
      for (int i = 0; i < together; ++i) wanted[i] = rank(queries[std::min(first + i, end - 1)]);
      for (std::int64_t left = size_; left > 0; left /= 2) {
        for (int i = 0; i < together; ++i) {
          const Bits key = rank(keys_[passed[i] + left / 2]);
          passed[i] +=
              (left - left / 2) & -std::int64_t{upper ? key <= wanted[i] : key < wanted[i]};
        }
      }
      for (int i = 0; i < std::min(together, end - first); ++i)
        store(op_.output.data() + (first + i) * op_.output.strides()[0], passed[i]);
    }
  }

  /// Each bound lies near the one before.
  void fill_buckets(std::int64_t first, std::int64_t end) const {
    const Strides& strides = op_.output.strides();
    for (std::int64_t upper = 0; first < end; ++first) {
      const Bits wanted = rank(std::bit_cast<Bits>(static_cast<T>(first)));
      const std::int64_t lower = gallop(upper, [&](Bits key) { return key < wanted; });
      upper = gallop(lower, [&](Bits key) { return key <= wanted; });
      std::byte* const column = op_.output.data() + first * strides[1];
      store(column, lower);
      store(column + strides[0], upper);
      store(column + 2 * strides[0], upper - lower);
    }
  }

 private:
  [[nodiscard]] Bits rank(Bits bits) const {
    return order_.rank<std::is_floating_point_v<T>>(bits);
  }

  /// The first key from `at` on that does not pass.
  template <class Passes>
  [[nodiscard]] std::int64_t gallop(std::int64_t at, const Passes& passes) const {
    const auto leap = [&](std::int64_t step) {
      return at + step <= size_ && passes(rank(keys_[at + step - 1]));
    };
    std::int64_t step = 1;
    for (; leap(step); step *= 2) at += step;
    while ((step /= 2) > 0) at += leap(step) ? step : 0;
    return at;
  }

  void store(std::byte* at, std::int64_t count) const {
    narrow_ ? Line<std::uint32_t>{at, 0}.set(0, count) : Line<std::int64_t>{at, 0}.set(0, count);
  }

  const SearchOp& op_;
  Line<Bits> keys_;
  KeyOrder order_;
  std::int64_t size_ = op_.sorted.shape()[0];
  bool narrow_ = size_of(op_.output.dtype()) == 4;
};

}  // namespace

void search(const SearchOp& op) {
  constexpr std::int64_t piece = 512;
  visit_real(op.sorted.dtype(), [&]<class T>(T) {
    if constexpr (sizeof(T) >= 4) {
      const Search<T> search{op};
      parallel_for(
          ceil_div(op.count(), piece),
          [&](std::int64_t index) {
            const std::int64_t end = std::min((index + 1) * piece, op.count());
            op.queries ? search.answer_queries(index * piece, end)
                       : search.fill_buckets(index * piece, end);
          },
          threads_for(op.work()));
    }
  });
}

}  // namespace heddle::cpu
