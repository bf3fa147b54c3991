// The host deals the records, in order, into one range of keys for each device. Equal keys go to
// one device, so the whole sort is as stable as its parts.
#include <algorithm>

#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "cpu/line.hpp"
#include "ops/parts.hpp"
#include "runtime/split.hpp"

namespace heddle {
namespace {

/// Fills `keys`, and `values` if the op has any. Gives where each device's records end.
template <class Bits, bool Floating>
std::vector<std::int64_t> deal(const SortOp& op, std::span<const double> shares, const View& keys,
                               const View& values) {
  const KeyOrder order{op.keys.dtype(), op.options};
  const std::int64_t count = op.count();
  const cpu::Line<Bits> given{op.keys};
  std::vector<Bits> sample(std::min<std::int64_t>(count, 4096));
  const std::int64_t gap = count / std::ssize(sample);
  // Irregular steps, so that no period in the keys can mislead them.
  for (std::int64_t i = 0; i < std::ssize(sample); ++i)
    sample[i] = order.rank<Floating>(given[i * gap + i * i % gap]);
  std::ranges::sort(sample);
  std::vector<Bits> limits;
  for (double sum = 0; const double share : shares.first(shares.size() - 1))
    limits.push_back(
        sample[static_cast<std::size_t>((sum += share) * static_cast<double>(sample.size() - 1))]);

  const std::int64_t threads = thread_count();
  std::vector<std::vector<std::int64_t>> places(threads);
  const auto for_each_key = [&](const auto& visit) {
    parallel_for(threads, [&](std::int64_t thread) {
      // Padded, to keep the threads' counts off each other's cache lines.
      places[thread].resize(shares.size() + 16);
      for (std::int64_t i = count * thread / threads; i < count * (thread + 1) / threads; ++i) {
        const Bits key = given[i];
        std::size_t device = 0;
        for (const Bits limit : limits) device += order.rank<Floating>(key) > limit;
        visit(i, key, places[thread][device]++);
      }
    });
  };
  for_each_key([](std::int64_t /*index*/, Bits /*key*/, std::int64_t /*place*/) {});
  std::vector<std::int64_t> ends(shares.size());
  std::int64_t next = 0;
  for (std::size_t device = 0; device < shares.size(); ++device) {
    for (auto& own : places) next += std::exchange(own[device], next);
    ends[device] = next;
  }
  const auto deal_with = [&]<class Value>(Value* dealt) {
    const auto carried = op.values ? cpu::Line<Value>{*op.values} : cpu::Line<Value>{};
    for_each_key([=, dealt_keys = reinterpret_cast<Bits*>(keys.data())](std::int64_t i, Bits key,
                                                                        std::int64_t place) {
      dealt_keys[place] = key;
      if (dealt) dealt[place] = carried.first ? carried[i] : static_cast<Value>(i);
    });
  };
  std::byte* const dealt = op.sorted_values ? values.data() : nullptr;
  op.value_bytes() == 8 ? deal_with(reinterpret_cast<std::uint64_t*>(dealt))
                        : deal_with(reinterpret_cast<std::uint32_t*>(dealt));
  return ends;
}

}  // namespace

void split_sort(const SortOp& op, std::span<const double> shares, const RunParts& run_parts) {
  const DType dtype = op.keys.dtype();
  const View keys = allocate(dtype, op.keys.shape());
  const View values =
      op.sorted_values ? allocate(op.sorted_values->dtype(), op.keys.shape()) : View{};
  const auto dealer =
      size_of(dtype) == 4
          ? (is_floating(dtype) ? deal<std::uint32_t, true> : deal<std::uint32_t, false>)
          : (is_floating(dtype) ? deal<std::uint64_t, true> : deal<std::uint64_t, false>);
  const std::vector<std::int64_t> ends = dealer(op, shares, keys, values);

  // An input that is also an output is left whole until every device has succeeded.
  const bool is_direct = is_repeatable(op);
  SortOp dealt{keys, {}, is_direct ? op.sorted_keys.value_or(keys) : keys, {}, op.options};
  if (op.sorted_values) {
    dealt.values = values;
    dealt.sorted_values = is_direct ? *op.sorted_values : values;
  }
  std::vector<Op> parts;
  for (std::int64_t first = 0; const std::int64_t end : ends) {
    parts.push_back(part_of(dealt, {first, end - first}));
    first = end;
  }
  run_parts(parts);
  if (!is_direct && op.sorted_keys) copy_on_host(keys, *op.sorted_keys);
  if (!is_direct && op.sorted_values) copy_on_host(values, *op.sorted_values);
}

}  // namespace heddle
