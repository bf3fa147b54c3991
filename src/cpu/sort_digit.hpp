// What decides the bucket of a key.
#pragma once

#include <cmath>
#include <vector>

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
      : rule_{order, bits.first, (1U << bits.count()) - 1}, values_(rule_.mask + 1) {}

  /// Changes its kind if a sample of the keys crowds. They differ in `varying_bits`.
  template <class Source>
  void suit(const Source& source, Range range, int varying_bits, bool descending) {
    constexpr int sampled = 64;
    const int bits = log2_of(values_);
    const int fraction_bits = bits - log2_of(8 * sizeof(Key));
    std::vector<std::uint16_t> digits = sample(source, range, sampled);
    if (fraction_bits < 0 ||
        std::ranges::count(digits, descending ? rule_.mask : 0) < sampled / 3) {
      std::ranges::sort(digits);
      const auto distinct = std::ranges::unique(digits).begin() - digits.begin();
      const int finer_bits = std::min({varying_bits, 16, log2_of(range.count()) - 4}) - bits;
      const double if_even = values_ * (1 - std::pow(1 - 1.0 / values_, sampled));
      if (distinct < 0.8 * if_even && finer_bits > 0) tabulate(source, range, finer_bits);
      return;
    }
    rule_.mirror = descending ? ~std::uint64_t{0} : 0;
    rule_.low_bits = ~Key{0} >> (8 * sizeof(Key) - rule_.shift - bits);
    rule_.shift = 52 - fraction_bits;
  }

  /// Calls `use(index, digit)` for each key. Vectors make the digits, a stretch at a time.
  template <bool UsesValues, class Source, class Use>
  void for_each(const Source& source, Range range, const Use use) const {
    constexpr std::int64_t stretch = 128;
    Key room[stretch];
    std::uint16_t digits[stretch];
    const auto make_digits = R::kernels().digits;
    const std::uint16_t* const table = table_.empty() ? nullptr : table_.data();
    for (std::int64_t at = range.begin; at < range.end; at += stretch) {
      const std::int64_t count = std::min(stretch, range.end - at);
      if (at + 5 * stretch <= range.end) source.fetch(at + 4 * stretch, stretch, UsesValues);
      make_digits(keys_of(source, {at, at + count}, room), count, rule_, digits);
      for (std::int64_t i = 0; table && i < count; ++i) digits[i] = table[digits[i]];
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < count; ++i) use(at + i, std::int64_t{digits[i]});
    }
  }

  [[nodiscard]] std::int64_t values() const noexcept { return values_; }

 private:
  template <class Source>
  std::vector<std::uint16_t> sample(const Source& source, Range range, std::int64_t count) const {
    std::vector<Key> keys(count);
    for (std::int64_t i = 0; i < count; ++i) keys[i] = source.key(range.part(i, count).begin);
    std::vector<std::uint16_t> digits(count);
    R::kernels().digits(keys.data(), count, rule_, digits.data());
    return digits;
  }

  /// Gives each bucket about as many keys of a sample.
  template <class Source>
  void tabulate(const Source& source, Range range, int finer_bits) {
    rule_.shift -= finer_bits;
    table_.resize(values_ << finer_bits);
    rule_.mask = table_.size() - 1;
    for (const std::uint16_t entry : sample(source, range, 8 * values_)) ++table_[entry];
    // By its middle, so that an entry with the whole sample is still apart from the others.
    for (std::int64_t before = 0; std::uint16_t& entry : table_) {
      const std::int64_t own = entry;
      entry = std::min((2 * before + own) / 16, values_ - 1);
      before += own;
    }
  }

  DigitRule rule_;
  std::int64_t values_;
  std::vector<std::uint16_t> table_;
};

}  // namespace heddle::cpu
