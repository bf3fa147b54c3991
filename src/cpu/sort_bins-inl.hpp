// Sorts evenly spread numbers in one pass and a network. Compiled once per instruction set.
//
// Their range is cut into bins of about nine, and each bin is a column of a table. A network then
// sorts as many columns at once as a vector has lanes.
#if defined(HEDDLE_CPU_SORT_BINS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HEDDLE_CPU_SORT_BINS_INL_HPP
#undef HEDDLE_CPU_SORT_BINS_INL_HPP
#else
#define HEDDLE_CPU_SORT_BINS_INL_HPP
#endif

#include "cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heddle::cpu::HWY_NAMESPACE {

/// Maps the numbers from `least` to `most` onto bins, in their order.
template <class T>
class BinOf {
 public:
  BinOf(T least, T most, std::int64_t bins) : least_(least) {
    if constexpr (hwy::IsFloat<T>()) {
      // No overflow and no division by zero, which a numerical program may have made a trap.
      const T half = most / 2 - least / 2;
      if (half > 1e-30F && half < 1e30F) factor_ = (static_cast<T>(bins) - T{0.5}) / (most - least);
    } else {
      shift_ = std::max<int>(std::bit_width(distance(most)), 16) - 16;
      factor_ = (bins << fraction_bits) / ((distance(most) >> shift_) + 1);
    }
  }

  [[nodiscard]] bool exists() const { return factor_ != 0; }

  HWY_INLINE std::int32_t operator()(T number) const {
    if constexpr (hwy::IsFloat<T>()) {
      return static_cast<std::int32_t>((number - least_) * factor_);
    } else {
      return static_cast<std::uint32_t>(distance(number) >> shift_) * factor_ >> fraction_bits;
    }
  }

 private:
  static constexpr int fraction_bits = 18;
  using Unsigned = hwy::MakeUnsigned<T>;

  [[nodiscard]] HWY_INLINE Unsigned distance(T number) const {
    return static_cast<Unsigned>(number) - static_cast<Unsigned>(least_);
  }

  T least_;
  int shift_ = 0;
  std::conditional_t<hwy::IsFloat<T>(), T, std::uint32_t> factor_ = 0;
};

template <class T>
class Bins {
 public:
  static T* sort(const T* numbers, std::int64_t count) {
    if (count == 0) return nullptr;
    const auto [least, most] = extremes(numbers, count);
    if (count >= 64 && crowds(numbers, count, {least, most, 8})) return nullptr;
    const std::int64_t bins = count / 9 + 1;
    const BinOf<T> bin_of{least, most, bins};
    if (!bin_of.exists()) return nullptr;
    const Bins table{bins, count};
    // Repeated numbers show early. By chance alone, a bin has about one by then.
    const std::int64_t early = count / 8;
    table.fill(numbers, early, bin_of);
    if (table.load().fullest > 10) return nullptr;
    table.fill(numbers + early, count - early, bin_of);
    // A bin may have lost numbers, or the insertions may cost more than another sort.
    const Load load = table.load();
    if (load.fullest > most_rows || load.beyond_network > count / 16 + rows) return nullptr;
    T* end = table.sorted_;
    for (std::int64_t first = 0; first < bins; first += lanes) end = table.append(first, end);
    return table.sorted_;
  }

 private:
  using V = hn::Vec<Full<T>>;
  using Count = hwy::MakeSigned<T>;
  static constexpr Full<T> tag{};
  static constexpr std::int64_t lanes = lanes_of<T>;
  /// The network sorts the first rows. What a bin has beyond them is inserted one by one.
  static constexpr int rows = 16;
  static constexpr int most_rows = 2 * rows;

  /// An odd number of cache lines spreads the rows over the cache.
  Bins(std::int64_t bins, std::int64_t count)
      : pitch_((ceil_div(bins * sizeof(T), 64) | 1) * 64 / sizeof(T)),
        cells_(thread_memory<T, Scratch::bins>((most_rows + 1) * pitch_ + count + rows)),
        counts_(reinterpret_cast<Count*>(cells_ + most_rows * pitch_)),
        sorted_(cells_ + (most_rows + 1) * pitch_) {
    std::fill_n(counts_, pitch_, 0);
  }

  static std::pair<T, T> extremes(const T* numbers, std::int64_t count) {
    if (count < lanes) {
      const auto [least, most] = std::minmax_element(numbers, numbers + count);
      return {*least, *most};
    }
    V least = hn::LoadU(tag, numbers + count - lanes);
    V most = least;
    for (std::int64_t i = 0; i + lanes < count; i += lanes) {
      least = hn::Min(least, hn::LoadU(tag, numbers + i));
      most = hn::Max(most, hn::LoadU(tag, numbers + i));
    }
    return {hn::GetLane(hn::MinOfLanes(tag, least)), hn::GetLane(hn::MaxOfLanes(tag, most))};
  }

  /// Of 64 evenly spread numbers, 252 pairs share an eighth of the range, give or take 15.
  static bool crowds(const T* numbers, std::int64_t count, const BinOf<T>& eighth_of) {
    if (!eighth_of.exists()) return true;
    int seen[8] = {};
    int pairs = 0;
    for (std::int64_t i = 0; i < 64; ++i) pairs += seen[eighth_of(numbers[count / 64 * i])]++;
    return pairs > 330;
  }

  void fill(const T* numbers, std::int64_t count, const BinOf<T> bin_of) const {
    constexpr std::int64_t stretch = 256;
    // A copy, because for all the compiler knows the stores change the original.
    const Bins own = *this;
    for (std::int32_t bins[stretch]; count > 0; count -= stretch, numbers += stretch) {
      const std::int64_t length = std::min(count, stretch);
      for (std::int64_t i = 0; i < length; ++i) bins[i] = bin_of(numbers[i]);
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < length; ++i) {
        const std::int64_t bin = bins[i];
        own.cells_[(own.counts_[bin]++ & (most_rows - 1)) * own.pitch_ + bin] = numbers[i];
      }
    }
  }

  struct Load {
    Count fullest = 0;
    Count beyond_network = 0;
  };

  [[nodiscard]] Load load() const {
    Load found;
    for (std::int64_t bin = 0; bin < pitch_; ++bin) {
      found.fullest = std::max(found.fullest, counts_[bin]);
      found.beyond_network += std::max<Count>(counts_[bin] - rows, 0);
    }
    return found;
  }

  /// Batcher's odd-even merge sort.
  static constexpr auto network = [] {
    std::array<std::pair<int, int>, 63> pairs{};
    std::size_t made = 0;
    for (int run = 1; run < rows; run *= 2) {
      for (int gap = run; gap > 0; gap /= 2) {
        for (int i = gap % run; i + gap < rows; ++i) {
          if ((i - gap % run) / gap % 2 == 0 && i / (2 * run) == (i + gap) / (2 * run))
            pairs[made++] = {i, i + gap};
        }
      }
    }
    return pairs;
  }();

  /// Afterwards the vectors hold the columns, one after the other.
  static HWY_INLINE void transpose([[maybe_unused]] V (&block)[rows]) {
#if HWY_TARGET != HWY_SCALAR
    UNROLL
    for (int done = 1; done < lanes; done *= 2) {
      V split[rows];
      UNROLL
      for (int i = 0; i < rows; i += 2) {
        split[i / 2] = hn::ConcatEven(tag, block[i + 1], block[i]);
        split[(rows + i) / 2] = hn::ConcatOdd(tag, block[i + 1], block[i]);
      }
      UNROLL
      for (int i = 0; i < rows; ++i) block[i] = split[i];
    }
#endif
  }

  /// Writes the bins of one vector in order from `end` on, and gives their end.
  T* append(std::int64_t first, T* end) const {
    const Full<Count> counting;
    const auto counts = hn::Load(counting, counts_ + first);
    V block[rows];
    UNROLL
    for (int row = 0; row < rows; ++row) {
      block[row] = hn::IfThenElse(hn::RebindMask(tag, hn::Gt(counts, hn::Set(counting, row))),
                                  hn::Load(tag, cells_ + row * pitch_ + first),
                                  hn::Set(tag, std::numeric_limits<T>::max()));
    }
#pragma GCC unroll 63
    for (const auto& [low, high] : network) {
      const V least = hn::Min(block[low], block[high]);
      block[high] = hn::Max(block[low], block[high]);
      block[low] = least;
    }
    transpose(block);
    UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      UNROLL
      for (int i = 0; i < rows / lanes; ++i)
        hn::StoreU(block[lane * rows / lanes + i], tag, end + i * lanes);
      const std::int64_t held = counts_[first + lane];
      for (std::int64_t row = rows; row < held; ++row) {
        const T number = cells_[row * pitch_ + first + lane];
        T* at = end + row;
        for (; at != end && number < at[-1]; --at) *at = at[-1];
        *at = number;
      }
      end += held;
    }
    return end;
  }

  std::int64_t pitch_;
  T* cells_;
  Count* counts_;
  T* sorted_;
};

}  // namespace heddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
