#include "runtime/test_bed.hpp"

#include <algorithm>
#include <utility>

#include "core/clock.hpp"
#include "core/hash.hpp"
#include "core/parallel.hpp"
#include "heddle/array.hpp"
#include "heddle/copy.hpp"
#include "runtime/queue_state.hpp"

namespace heddle {
namespace {

using placement::Curve;
using placement::Pool;
using placement::Probe;
using placement::Task;

/// After a call this long, time grows in step with size.
constexpr double long_enough = 8e-3;

placement::Operands operands_in(const std::array<View, 4>& pools) {
  return [&pools](Pool pool, DType dtype, const Shape& shape, int skipped) {
    const std::int64_t bytes = shape.size() * size_of(dtype);
    const View part = pools[std::to_underlying(pool)].slice(0, skipped * bytes, bytes);
    return View{part.location(), dtype, shape, dense_strides(shape, size_of(dtype))};
  };
}

View words(std::int64_t bytes, std::uint32_t (*word_at)(std::int64_t)) {
  View array = allocate(DType::u8, {bytes});
  auto* const first = reinterpret_cast<std::uint32_t*>(array.data());
  constexpr std::int64_t piece = 1 << 14;
  parallel_for(bytes / 4 / piece, [&](std::int64_t index) {
    for (std::int64_t i = index * piece; i < (index + 1) * piece; ++i) first[i] = word_at(i);
  });
  return array;
}

std::uint32_t random_word(std::int64_t index) { return (Hash{} << index << 0).value >> 32; }

double seconds_on(Queue& queue, const Op& op) {
  return seconds_for([&] { queue.state().submit(Op{op}); });
}

double median_seconds_on(Queue& queue, const Op& op) {
  // Threads take a while to wake.
  for (const auto start = Clock::now(); seconds_since(start) < 1e-3;) seconds_on(queue, op);
  std::vector<double> times;
  for (const auto start = Clock::now();
       times.size() < 3 || (times.size() < 15 && seconds_since(start) < 10e-3);)
    times.push_back(seconds_on(queue, op));
  return median(times);
}

/// Gives `curve` one knot for each op that `next` makes, and leaves it alone if there are too few.
void trace_curve(Curve& curve, const Device& device, std::size_t count,
                 const std::function<std::pair<Op, double>(std::size_t)>& next,
                 const TestBed::InTime& in_time) {
  Queue queue{device, {.blocking = true}};
  Curve traced{{}, true};
  for (std::size_t i = 0; i < count && in_time(); ++i) {
    const auto [op, amount] = next(i);
    traced.knots.push_back({amount, median_seconds_on(queue, op)});
    if (traced.knots.back().seconds > long_enough) break;
  }
  const bool reaches_far = traced.knots.size() == count ||
                           (!traced.knots.empty() && traced.knots.back().seconds > long_enough / 8);
  if (count == 0 || !reaches_far) return;
  // The first knot stands for all smaller amounts, unless it is far more than a call's overhead.
  const double far_more = device.id() == "cpu" ? 2 * curve.knots[0].seconds : long_enough / 8;
  if (traced.knots[0].seconds > far_more) traced.knots.insert(traced.knots.begin(), curve.knots[0]);
  curve = std::move(traced);
}

}  // namespace

TestBed::TestBed(const Device& device, const TestBed* host) : device_(device), host_(host) {
  while (pool_bytes_ > std::max<std::int64_t>(device.info().memory_bytes / 16, 1 << 20) ||
         (host && pool_bytes_ > host->pool_bytes_))
    pool_bytes_ /= 4;
  if (!host) {
    // From 0.5 to 1 as f32, and of ordinary size as f64.
    pools_ = {words(pool_bytes_, [](std::int64_t i) { return random_word(i) >> 9 | 0x3f000000; }),
              words(pool_bytes_ / 2, random_word),
              words(4 * placement::sorted_count,
                    [](std::int64_t i) { return static_cast<std::uint32_t>(i << 12); }),
              words(pool_bytes_, [](std::int64_t /*i*/) { return 0U; })};
    return;
  }
  Queue queue{device, {.blocking = true}};
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    pools_[i] = allocate(
        device, DType::u8,
        {std::min(host->pools_[i].bytes(), std::max(pool_bytes_, 4 * placement::sorted_count))});
    copy(queue, host->pools_[i].slice(0, 0, pools_[i].bytes()), pools_[i]);
  }
}

std::vector<std::int64_t> TestBed::sizes_of(const Probe& probe) const {
  const std::int64_t step = probe.square ? 2 : 4;
  std::int64_t size = probe.largest;
  for (std::int64_t bytes = placement::pool_bytes; bytes > pool_bytes_; bytes /= 4) size /= step;
  std::vector<std::int64_t> sizes;
  // Small squares have kernels of their own, and compiling one for the processor takes seconds.
  const bool is_emulated = host_ && device_.info().kind == "cpu";
  const std::int64_t least = probe.square ? (is_emulated ? size / 8 : 32) : 1024;
  for (; size >= least; size /= step) sizes.insert(sizes.begin(), size);
  if (probe.task == Task::gemm_f64 && !device_.info().has_f64) sizes.clear();
  return sizes;
}

void TestBed::warm_up(const Probe& probe, std::size_t& sizes, double compile_seconds,
                      const std::function<bool(double)>& has_time_for) const {
  Queue queue{device_, {.blocking = true}};
  // A card is shared with the other threads, which can make a call look slow.
  const double too_long = device_.info().kind == "cpu" ? long_enough : 4 * long_enough;
  double last_seconds = 0;
  for (const std::int64_t size : sizes_of(probe)) {
    const Op op = probe.make(size, operands_in(pools_));
    // Some drivers compile again for a new size, and threads may be queuing for one compiler.
    if (!has_time_for(std::max(compile_seconds * placement::load_of(op).compilation, last_seconds)))
      return;
    double seconds = last_seconds = seconds_on(queue, op);
    ++sizes;
    for (int again = 0; again < 3 && seconds > too_long && has_time_for(0); ++again)
      seconds = seconds_on(queue, op);
    if (seconds > too_long) return;
  }
}

void TestBed::measure(const Probe& probe, std::size_t sizes, const InTime& in_time,
                      placement::DeviceProfile& profile) const {
  const std::vector<std::int64_t> all = sizes_of(probe);
  std::size_t done = 0;
  trace_curve(
      profile[probe.task], device_, all.size(),
      [&](std::size_t i) {
        Op op = probe.make(all[i], operands_in(pools_));
        ++done;
        const double amount = probe.amount_in(placement::load_of(op));
        return std::pair{std::move(op), amount};
      },
      [&] { return done < sizes && in_time(); });
}

void TestBed::measure_transfers(bool has_filter, const InTime& in_time,
                                placement::DeviceProfile& profile) const {
  const Probe& filter = placement::probes().front();
  const std::vector<std::int64_t> sides = sizes_of(filter);
  const auto measure_from = [&](const Pools& host, Task up, Task down, Task round_trip) {
    const auto trace = [&](Task task, const std::function<Op(std::int64_t side)>& make) {
      trace_curve(
          profile[task], device_, sides.size(),
          [&](std::size_t i) {
            return std::pair{make(sides[i]), (task == round_trip ? 8.0 : 4.0) *
                                                 static_cast<double>(sides[i] * sides[i])};
          },
          in_time);
    };
    const auto line = [](const Pools& pools, Pool pool, std::int64_t side) {
      return operands_in(pools)(pool, DType::f32, {side * side}, 0);
    };
    trace(up, [&](std::int64_t side) {
      return make_copy(line(host, Pool::numbers, side), line(pools_, Pool::output, side));
    });
    trace(down, [&](std::int64_t side) {
      return make_copy(line(pools_, Pool::numbers, side), line(host, Pool::output, side));
    });
    if (has_filter && !device_.info().shares_host_memory)
      trace(round_trip, [&](std::int64_t side) { return filter.make(side, operands_in(host)); });
  };
  measure_from(host_->pools_, Task::upload, Task::download, Task::round_trip);
  if (device_.info().shares_host_memory || !in_time()) return;
  Pools locked;
  Queue queue{"cpu", {.blocking = true}};
  for (const Pool pool : {Pool::numbers, Pool::output}) {
    View& array = locked[std::to_underlying(pool)] =
        allocate_page_locked(device_, DType::u8, {pool_bytes_});
    copy(queue, host_->pools_[0].slice(0, 0, pool_bytes_), array);
  }
  measure_from(locked, Task::locked_upload, Task::locked_download, Task::locked_round_trip);
}

void TestBed::measure_staging(placement::DeviceProfile& profile) const {
  if (!profile[Task::map].measured) return;
  const Op op = std::ranges::find(placement::probes(), Task::map, &Probe::task)
                    ->make(4096, operands_in(host_->pools_));
  const placement::Load load = placement::load_of(op);
  Queue queue{device_, {.blocking = true}};
  profile.staging_seconds = 0;
  profile.staging_seconds = std::max(median_seconds_on(queue, op) - profile.kernel_seconds(load) -
                                         profile.transfer_seconds(load, false),
                                     0.0);
}

}  // namespace heddle
