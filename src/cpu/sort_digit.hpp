// What decides the bucket of a key.
#pragma once

#include <array>
#include <memory>

#include "cpu/sort_records.hpp"

namespace heddle::cpu {

/// A number that ascends with the keys: their highest varying bits; or where those are mostly 0,
/// the exponent and first bits that the key has as a float; or where they crowd elsewhere, as those
/// of floats do, an entry of a table of more bits.
template <class R>
class Digit {
 public:
  using Key = typename R::Key;

  Digit(const KeyOrder& order, BitSpan bits)
      : order_(order), shift_(bits.first), mask_((std::int64_t{1} << bits.count()) - 1) {}

  /// Changes its kind if a sample of the keys crowds. They differ in `varying_bits`.
  template <class Source>
  void suit(const Source& source, Range range, int varying_bits, bool descending) {
    constexpr int sampled = 64;
    const int bits = std::bit_width(static_cast<std::uint64_t>(mask_));
    const int fraction_bits = bits - log2_of(8 * sizeof(Key));
    std::array<std::int64_t, sampled> sample{};
    for (int i = 0; i < sampled; ++i) sample[i] = (*this)(source.key(range.part(i, sampled).begin));
    if (fraction_bits < 0 || std::ranges::count(sample, descending ? mask_ : 0) < sampled / 3) {
      std::ranges::sort(sample);
      const auto distinct = std::ranges::unique(sample).begin() - sample.begin();
      const int finer_bits = std::min({varying_bits, 16, log2_of(range.count()) - 4}) - bits;
      if (distinct < std::min<std::int64_t>(sampled, values()) / 2 && finer_bits > 0)
        tabulate(source, range, finer_bits);
      return;
    }
    mirror_ = descending ? -1 : 0;
    low_bits_ = ~Key{0} >> (8 * sizeof(Key) - shift_ - bits);
    shift_ = 52 - fraction_bits;
  }

  std::int64_t operator()(Key key) const noexcept {
    const Key rank = order_.rank<R::floating>(key);
    if (table_) return table_[rank >> shift_ & table_mask_];
    if (low_bits_ == 0) return rank >> shift_ & mask_;
    const auto size =
        static_cast<std::int64_t>(((rank ^ static_cast<Key>(mirror_)) & low_bits_) >> 1 | 1);
    const std::int64_t logarithm =
        std::bit_cast<std::int64_t>(static_cast<double>(size)) - std::bit_cast<std::int64_t>(1.0);
    return (logarithm >> shift_ ^ mirror_) & mask_;
  }

  [[nodiscard]] std::int64_t values() const noexcept { return mask_ + 1; }

 private:
  /// Gives each bucket about as many keys of a sample.
  template <class Source>
  void tabulate(const Source& source, Range range, int finer_bits) {
    shift_ -= finer_bits;
    table_mask_ = (values() << finer_bits) - 1;
    table_ = std::make_shared<std::uint16_t[]>(table_mask_ + 1);
    const std::int64_t sampled = 8 * values();
    for (std::int64_t i = 0; i < sampled; ++i)
      ++table_[order_.rank<R::floating>(source.key(range.part(i, sampled).begin)) >> shift_ &
               table_mask_];
    // By its middle, so that an entry with the whole sample is still apart from the others.
    for (std::int64_t entry = 0, before = 0; entry <= table_mask_; ++entry) {
      const std::int64_t own = table_[entry];
      table_[entry] = std::min((2 * before + own) / 16, mask_);
      before += own;
    }
  }

  KeyOrder order_;
  int shift_;
  std::int64_t mask_;
  Key low_bits_ = 0;
  std::int64_t mirror_ = 0;
  std::shared_ptr<std::uint16_t[]> table_;
  std::int64_t table_mask_ = 0;
};

}  // namespace heddle::cpu
