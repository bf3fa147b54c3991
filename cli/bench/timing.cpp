#include "timing.hpp"

#include <algorithm>
#include <cstring>

#include "core/clock.hpp"
#include "core/strided.hpp"
#include "runtime/calibration.hpp"

namespace heddle::cli::bench {
namespace {

constexpr QueueOptions blocking{.blocking = true};

bool have_same_bits(const View& a, const View& b) {
  return std::memcmp(a.data(), b.data(), a.bytes()) == 0;
}

}  // namespace

Queue& Queues::get(const std::string& device, QueueOptions options) {
  return queues_.try_emplace({device, options.timed, options.blocking}, device, options)
      .first->second;
}

const Arrays& Trial::host_arrays() {
  if (host_.empty()) host_ = case_.arrays();
  return host_;
}

Arrays Trial::placed(const std::string& device, Memory inputs, Memory outputs) {
  Arrays arrays = host_arrays();
  Queue& queue = queues_.get("cpu", blocking);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (i >= case_.inputs) std::memset(host_[i].data(), 0xff, host_[i].bytes());
    const Memory memory = i < case_.inputs ? inputs : outputs;
    if (memory == Memory::host || device == "cpu") continue;
    const Device owner{device};
    arrays[i] = memory == Memory::device
                    ? allocate(owner, host_[i].dtype(), host_[i].shape())
                    : allocate_page_locked(owner, host_[i].dtype(), host_[i].shape());
    copy(queue, host_[i], arrays[i]);
  }
  return arrays;
}

void Trial::check(const Arrays& arrays, Row& row) {
  for (std::size_t i = case_.inputs; i < arrays.size(); ++i) {
    if (arrays[i].location().memory != host_[i].location().memory)
      copy(queues_.get("cpu", blocking), arrays[i], host_[i]);
  }
  const auto outputs = std::span{host_}.subspan(case_.inputs);
  if (std::ranges::equal(outputs, passed_, have_same_bits)) return;
  if (const Verification verification = case_.check(host_); !verification.passed()) {
    row.status = "wrong";
    row.note = to_string(verification);
  } else if (passed_.empty()) {
    for (const View& output : outputs) passed_.push_back(dense_copy(output));
  }
}

double Trial::sample(const std::function<double()>& seconds, Row& row) const {
  // These compile, touch the memory, and let "auto" and "all" settle.
  const bool is_shared = case_.method == Method::shared || case_.method == Method::shared_locked;
  const auto warm_start = Clock::now();
  for (int i = 0;
       i == 0 || seconds_since(warm_start) < (is_shared && i < 24 ? 25 : 0.25) * seconds_; ++i)
    seconds();
  std::vector<double> times;
  for (const auto start = Clock::now(); times.size() < 1000;) {
    times.push_back(std::max(seconds(), 1e-9));
    const double spent = seconds_since(start);
    if (spent > seconds_ && times.size() >= (spent > 10 * seconds_ ? 3U : 5U)) break;
  }
  std::ranges::sort(times);
  const double middle = median(times);
  row.spread =
      std::max(row.spread, (times[times.size() * 3 / 4] - times[times.size() / 4]) / middle);
  return middle;
}

void Trial::time_round_trip(const Arrays& arrays, Row& row) {
  Queue& queue = queues_.get(row.device, blocking);
  std::vector<Device> workers;
  row.round_trip_seconds = sample(
      [&] {
        const auto start = Clock::now();
        const Event event = case_.call(queue, arrays);
        const double seconds = seconds_since(start);
        workers = event.devices();
        return seconds;
      },
      row);
  for (const Device& worker : workers) {
    if (row.device == "auto" || row.device == "all")
      row.note += (row.note.empty() ? "on " : ", ") + worker.id();
  }
  check(arrays, row);
}

void Trial::time_resident(Row& row) {
  const Arrays arrays = placed(row.device, Memory::device, Memory::device);
  Queue& timed = queues_.get(row.device, {.timed = true, .blocking = true});
  row.kernel_seconds = sample([&] { return case_.call(timed, arrays).seconds(); }, row);
  Queue& queue = queues_.get(row.device, {});
  std::vector<double> queuing(*row.kernel_seconds < seconds_ / 4 ? 9 : 3);
  for (double& seconds : queuing) {
    seconds = seconds_for([&] { case_.call(queue, arrays); });
    queue.wait();
  }
  row.queue_seconds = median(queuing);
  check(arrays, row);
}

void Trial::time_launches(Row& row) {
  const Arrays arrays = placed(row.device, Memory::device, Memory::device);
  Queue& queue = queues_.get(row.device, {});
  const auto calls = static_cast<double>(row.size);
  const auto submit = [&] {
    for (std::int64_t i = 0; i < row.size; ++i) case_.call(queue, arrays);
  };
  const Sequence sequence = queue.record(submit);
  std::vector<double> queuing;
  row.round_trip_seconds = sample(
      [&] {
        const auto start = Clock::now();
        double spent = 0;
        if (case_.method == Method::queued) spent = seconds_for(submit);
        if (case_.method == Method::replayed) spent = seconds_for([&] { queue.replay(sequence); });
        for (std::int64_t i = 0; case_.method == Method::waited && i < row.size; ++i) {
          spent += seconds_for([&] { case_.call(queue, arrays); });
          queue.wait();
        }
        queue.wait();
        queuing.push_back(spent / calls);
        return seconds_since(start) / calls;
      },
      row);
  row.queue_seconds = median(queuing);
  check(arrays, row);
}

void Trial::time(Row& row) {
  const auto between = [&](Memory from, Memory to) {
    time_round_trip(placed(row.device, from, to), row);
  };
  if (const auto* plain = std::ranges::find(technology_names, row.device);
      plain != technology_names.end()) {
    const Arrays arrays = placed("cpu", Memory::host, Memory::host);
    const auto technology = static_cast<Technology>(plain - technology_names.begin());
    row.round_trip_seconds =
        sample([&] { return seconds_for([&] { case_.plain(technology, arrays); }); }, row);
    return check(arrays, row);
  }
  switch (case_.method) {
    case Method::computation: time_resident(row); [[fallthrough]];
    case Method::shared: return between(Memory::host, Memory::host);
    case Method::shared_locked:
      return time_round_trip(placed(card_, Memory::page_locked, Memory::page_locked), row);
    case Method::upload: return between(Memory::host, Memory::device);
    case Method::download: return between(Memory::device, Memory::host);
    case Method::locked_upload: return between(Memory::page_locked, Memory::device);
    case Method::locked_download: return between(Memory::device, Memory::page_locked);
    case Method::device_copy: return time_resident(row);
    default: return time_launches(row);
  }
}

Row Trial::run(const std::string& device) {
  Row row = case_.row;
  row.device = device;
  const Row untimed = row;
  try {
    row.status = "verified";
    time(row);
  } catch (const std::exception& error) {
    const std::string_view reason = error.what();
    row = untimed;
    row.note = reason.substr(0, reason.find('\n'));
  }
  return row;
}

double Trial::compile_seconds(const std::string& device) try {
  Queue& queue = queues_.get(device, blocking);
  double seconds = 0;
  for (const Placement& placement : queue.explain([&] { case_.call(queue, host_arrays()); })) {
    for (const Prediction& prediction : placement.predictions)
      seconds += prediction.share > 0 ? prediction.compile : 0;
  }
  return seconds;
} catch (const std::exception&) {
  // run() will tell.
  return 0;
}

Roof measure_roof(const Device& device) try {
  const std::int64_t bytes = std::min<std::int64_t>(
      device.info().kind == "gpu" ? 1 << 30 : 128 << 20, device.info().memory_bytes / 8);
  Queue queue{device, blocking};
  const View source = allocate(device, DType::f32, {bytes / 4});
  const View target = allocate(device, DType::f32, {bytes / 4});
  fill(queue, source, 1.0F);
  // A driver's copy is not always the fastest way to read one array and write another.
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < 4; ++i) {
    least = std::min({least, seconds_for([&] { copy(queue, source, target); }),
                      seconds_for([&] { add(queue, source, source, target); })});
  }
  return {2 * static_cast<double>(bytes) / least, 2 * measure_peak(device)};
} catch (const DeviceError&) {
  // Its rows will give the reason.
  return {};
}

}  // namespace heddle::cli::bench
