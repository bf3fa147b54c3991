// Deals the records into buckets by their highest varying bits, back and forth between scratch
// memory and the output, until a bucket fits a core's cache and is finished there. Keys alone
// may be sorted as numbers instead.
#include "cpu/primitives.hpp"
#include "cpu/sort_in_cache.hpp"
#include "cpu/sort_numbers.hpp"
#include "cpu/sort_partition.hpp"
#include "cpu/sort_reverse.hpp"
#include "cpu/sort_survey.hpp"

namespace heddle::cpu {
namespace {

template <class R>
class Sort {
 public:
  using Key = typename R::Key;

  explicit Sort(const SortOp& op) : op_(op), order_(op.keys.dtype(), op.options) {
    input_.keys = Line<Key>{op.keys};
    if (op.values) input_.values = Line<typename R::Value>{*op.values};
    if (op.sorted_keys) output_.keys = Line<Key>{*op.sorted_keys};
    if (op.sorted_values) output_.values = Line<typename R::Value>{*op.sorted_values};
  }

  void run() {
    // With values there is more to share, but only by dealing, which takes one more pass.
    const auto count = static_cast<double>(op_.count());
    sort(input_, {0, op_.count()},
         count < 12'000 ? 1 : threads_for((R::has_value ? 32 : 12) * count));
    if (const std::int64_t bytes = op_.count() * sizeof(R);
        scratch_.first && bytes > most_kept_bytes)
      os::offer_back(scratch_.first, bytes);
  }

 private:
  static constexpr std::int64_t most_in_cache = (1 << 20) / sizeof(R);
  static constexpr std::int64_t most_kept_bytes = 256 << 20;

  template <class Source>
  void sort(const Source& source, Range range, std::int64_t threads) {
    const std::int64_t count = range.count();
    // One pass over what a core's cache holds is over before other cores have fetched their parts.
    const std::int64_t sweepers = count <= most_in_cache ? 1 : threads;
    const Survey<Key> found = survey<R>(source, range, order_, sweepers);
    if (!found.falls) return is_all_output(source) ? void() : pass_on(source, range, sweepers);
    if (!found.rises && by_reversing(source, range, found.ties, sweepers)) return;
    const BitSpan span = BitSpan::of(found.varying);
    const bool one_digit = span.count() <= std::min(Partition<R>::max_bits, log2_of(count));
    if (one_digit && is_plain_ && !R::floating && span.count() <= log2_of(count) - 4)
      return refill(source, range, span, threads);
    if (is_plain_ && !dealing_pays(source, range, threads) && as_numbers(source, range, threads))
      return;
    if (threads == 1 && count <= most_in_cache) return sort_in_cache(source, range);

    // Buckets of 32 KiB, and several for each thread.
    const int wanted = std::max(log2_of(count * sizeof(R)) - 15, log2_of(threads) + 5);
    const int bits = one_digit && span.count() <= log2_of(count) - 7
                         ? span.count()
                         : std::min({wanted, span.count(), Partition<R>::max_bits - 1});
    Digit<R> digit{order_, {span.end - bits, span.end}};
    if (bits < span.count()) digit.suit(source, range, span.count(), op_.options.descending);
    const Partition<R> partition{source, range, std::move(digit), threads};
    if (!scratch_.first) claim_scratch();
    if constexpr (std::is_same_v<Source, Records<R>>) {
      partition.deal(source, second_, streamed_);
      sort_buckets(second_, partition, count, span.count() - bits, threads);
    } else {
      partition.deal(source, scratch_, streamed_);
      sort_buckets(scratch_, partition, count, span.count() - bits, threads);
    }
  }

  /// For keys alone, against a quicksort, which needs no fresh memory and soon ends on equal keys.
  template <class Source>
  static bool dealing_pays(const Source& source, Range range, std::int64_t threads) {
    if (threads > most_number_threads) return true;
    const bool is_long =
        sizeof(Key) == 8 ? range.count() >= 1 << 18 : range.count() >= 1 << 21 && threads > 1;
    if (!is_long || range.count() * std::int64_t{sizeof(R)} > most_kept_bytes) return false;
    std::array<Key, 64> sample;
    for (std::int64_t i = 0; i < 64; ++i) sample[i] = source.key(range.part(i, 64).begin);
    std::ranges::sort(sample);
    return std::ranges::unique(sample).size() < 16;
  }

  /// All of it comes before the first write, so that running out leaves the input as it was.
  void claim_scratch() {
    scratch_.first = thread_memory<R, Scratch::whole_array>(op_.count());
    second_ = output_;
    if (op_.sorted_keys) return;
    // Only what is touched takes memory, and evenly spread keys never come here.
    spare_keys_ = allocate(op_.keys.dtype(), op_.keys.shape());
    second_.keys = Line<Key>{spare_keys_};
  }

  template <class Source>
  void sort_buckets(const Source& source, const Partition<R>& partition, std::int64_t count,
                    int bits_left, std::int64_t threads) {
    const auto is_shared = [&](Range bucket) {
      return threads > 1 && bucket.count() > count / (2 * threads) &&
             bucket.count() > most_in_cache / 4;
    };
    parallel_for(
        partition.size(),
        [&](std::int64_t index) {
          const Range bucket = partition.bucket(index);
          if (bucket.count() == 0 || is_shared(bucket)) return;
          if (bits_left == 0) return pass_on(source, bucket, 1);
          // The look is worth its time only on a bucket that is fuller than chance would make it.
          const bool usual =
              bucket.count() <= std::min(most_in_cache, 2 * count / partition.size());
          usual ? sort_in_cache(source, bucket) : sort(source, bucket, 1);
        },
        threads);
    for (std::int64_t index = 0; threads > 1 && index < partition.size(); ++index) {
      if (is_shared(partition.bucket(index))) sort(source, partition.bucket(index), threads);
    }
  }

  template <class Source>
  void sort_in_cache(const Source source, Range range) const {
    const std::int64_t count = range.count();
    if (as_numbers(source, range, 1)) return;
    R* records = nullptr;
    if constexpr (std::is_same_v<Source, Records<R>>) {
      records = source.first + range.begin;
    } else {
      records = thread_memory<R, Scratch::first_block>(count);
      source.read(range.begin, records, count);
    }
    write(range.begin,
          CacheSort<R>{order_}.sort(records, thread_memory<R, Scratch::second_block>(count), count),
          count);
  }

  template <class Source>
  bool as_numbers(const Source& source, Range range, std::int64_t threads) const {
    if constexpr (R::has_value) {
      return false;
    } else {
      const Key* keys = source.dense_keys();
      if (!is_plain_ || !keys || !output_.keys.dense()) return false;
      return sort_numbers(keys + range.begin, output_.keys.dense() + range.begin, op_.keys.dtype(),
                          range.count(), op_.options.descending, threads, streamed_);
    }
  }

  /// Keys that differ in one digit alone need only be counted.
  template <class Source>
  void refill(const Source& source, Range range, BitSpan span, std::int64_t threads) const {
    const Partition<R> counts{source, range, {order_, span}, threads};
    const Key digits = static_cast<Key>(counts.size() - 1) << span.first;
    const Key alike = source.key(range.begin) & ~digits;
    parallel_for(threads, [&](std::int64_t index) {
      const Range own = range.part(index, threads);
      for (std::int64_t digit = 0; digit < counts.size(); ++digit) {
        const Key key =
            alike | (((static_cast<Key>(digit) << span.first) ^ order_.flipped) & digits);
        const Range run{std::max(counts.bucket(digit).begin, own.begin),
                        std::min(counts.bucket(digit).end, own.end)};
        if (Key* const dense = output_.keys.dense())
          std::fill_n(dense + run.begin, run.count(), key);
        for (std::int64_t i = run.begin; !output_.keys.dense() && i < run.end; ++i)
          output_.keys.set(i, key);
      }
    });
  }

  static bool by_reversing(const Records<R>& /*source*/, Range /*range*/, bool /*ties*/,
                           std::int64_t /*threads*/) {
    return false;
  }
  [[nodiscard]] bool by_reversing(const SplitRecords<R>& source, Range range, bool ties,
                                  std::int64_t threads) const {
    const bool ties_show = ties && (!is_plain_ || R::floating);
    if (ties_show && !output_.keys.first) return false;
    reverse(source, output_, range, threads);
    if (ties_show) reverse_ties(output_, range, order_, threads);
    return true;
  }

  /// Writes a range that is in order to the output.
  template <class Source>
  void pass_on(const Source source, Range range, std::int64_t threads) const {
    parallel_for(threads, [&](std::int64_t index) {
      const Range own = range.part(index, threads);
      if constexpr (std::is_same_v<Source, Records<R>>) {
        write(own.begin, source.first + own.begin, own.count());
      } else {
        constexpr std::int64_t run = 1024;
        R records[run];
        for (std::int64_t at = own.begin; at < own.end; at += run) {
          const std::int64_t count = std::min(run, own.end - at);
          source.read(at, records, count);
          output_.write(at, records, count, streamed_);
        }
        finish_streaming();
      }
    });
  }

  void write(std::int64_t at, const R* records, std::int64_t count) const {
    output_.write(at, records, count, streamed_);
    if (streamed_) finish_streaming();
  }

  [[nodiscard]] bool is_all_output(const Records<R>& /*source*/) const { return false; }
  [[nodiscard]] bool is_all_output(const SplitRecords<R>& source) const {
    return source.keys.first == output_.keys.first && source.values.first == output_.values.first;
  }

  const SortOp& op_;
  KeyOrder order_;
  /// Keys alone, all of whose bits count.
  bool is_plain_ = !R::has_value && static_cast<Key>(~order_.counted) == 0;
  bool streamed_ = 2 * op_.count() * std::int64_t{sizeof(R)} > shared_cache_bytes() / 4;
  SplitRecords<R> input_{}, output_{}, second_{};
  Records<R> scratch_{};
  View spare_keys_;
};

template <class Key, bool Floating>
void sort_keys(const SortOp& op) {
  if (op.value_bytes() == 0) return Sort<Record<Key, NoValue, Floating>>{op}.run();
  if (op.value_bytes() == 4) return Sort<Record<Key, std::uint32_t, Floating>>{op}.run();
  Sort<Record<Key, std::uint64_t, Floating>>{op}.run();
}

}  // namespace

void sort(const SortOp& op) {
  const DType dtype = op.keys.dtype();
  if (dtype == DType::f32) return sort_keys<std::uint32_t, true>(op);
  if (dtype == DType::f64) return sort_keys<std::uint64_t, true>(op);
  size_of(dtype) == 4 ? sort_keys<std::uint32_t, false>(op) : sort_keys<std::uint64_t, false>(op);
}

}  // namespace heddle::cpu
