// What decides the bucket of a key.
#pragma once

#include "cpu/sort_records.hpp"

namespace heddle::cpu {

/// A number that ascends with the keys: their highest varying bits, or where those are mostly 0,
/// the exponent and first bits that the key has as a float.
template <class R>
class Digit {
 public:
  using Key = typename R::Key;

  Digit(const KeyOrder& order, BitSpan bits)
      : order_(order), shift_(bits.first), mask_((std::int64_t{1} << bits.count()) - 1) {}

  /// Turns logarithmic if a sample of the keys crowds into the bucket of the smallest.
  template <class Source>
  void suit(const Source& source, Range range, bool descending) {
    constexpr int sampled = 64;
    const int bits = std::bit_width(static_cast<std::uint64_t>(mask_));
    const int fraction_bits = bits - log2_of(8 * sizeof(Key));
    int crowd = 0;
    for (int i = 0; i < sampled; ++i)
      crowd += (*this)(source.key(range.part(i, sampled).begin)) == (descending ? mask_ : 0);
    if (fraction_bits < 0 || crowd < sampled / 3) return;
    mirror_ = descending ? -1 : 0;
    low_bits_ = ~Key{0} >> (8 * sizeof(Key) - shift_ - bits);
    shift_ = 52 - fraction_bits;
  }

  std::int64_t operator()(Key key) const noexcept {
    const Key rank = order_.rank<R::floating>(key);
    if (low_bits_ == 0) [[likely]]
      return rank >> shift_ & mask_;
    const auto size =
        static_cast<std::int64_t>(((rank ^ static_cast<Key>(mirror_)) & low_bits_) >> 1 | 1);
    const std::int64_t logarithm =
        std::bit_cast<std::int64_t>(static_cast<double>(size)) - std::bit_cast<std::int64_t>(1.0);
    return (logarithm >> shift_ ^ mirror_) & mask_;
  }

  [[nodiscard]] std::int64_t values() const noexcept { return mask_ + 1; }

 private:
  KeyOrder order_;
  int shift_;
  std::int64_t mask_;
  Key low_bits_ = 0;
  std::int64_t mirror_ = 0;
};

}  // namespace heddle::cpu
