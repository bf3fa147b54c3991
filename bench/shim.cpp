// The C functions through which the benchmark scripts time Heddle's C++ API and the machine's
// floors. Each returns a negative number or null on failure, and leaves the message for
// bench_error.
#include <chrono>
#include <cstring>
#include <map>
#include <optional>
#include <string>

#include "core/clock.hpp"
#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "heddle/heddle.hpp"

namespace {

using namespace heddle;

thread_local std::string last_error;

template <class Result, class Action>
Result guarded(Result on_failure, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    last_error = error.what();
    return on_failure;
  }
}

/// Mirror Memory and Style in heddle_bench/shim.py.
enum class Memory : int { host, device, page_locked };
enum class Style : int { waited, queued, replayed };

struct Job {
  Queue queue;
  View output;
  View host_output;
  std::function<void(Queue&)> call = {};
  std::function<Verification()> check = {};
  std::map<int, Sequence> sequences = {};

  void queue_calls(int calls) {
    for (int i = 0; i < calls; ++i) call(queue);
  }

  void run_once() {
    call(queue);
    queue.wait();
  }
};

View place(const Device& device, Memory memory, const View& host) {
  if (memory == Memory::host) return host;
  return memory == Memory::device ? allocate(device, host.dtype(), host.shape())
                                  : allocate_page_locked(device, host.dtype(), host.shape());
}

std::unique_ptr<Job> make_job(const Device& device, Memory memory, const View& result) {
  return std::make_unique<Job>(Job{Queue{device}, place(device, memory, result), result});
}

View placed_input(Job& job, const Device& device, Memory memory, const View& host) {
  View input = place(device, memory, host);
  if (memory != Memory::host) copy(job.queue, host, input);
  return input;
}

View row(const View& array, std::int64_t index) {
  return {
      array.slice(1, index, 1).location(), array.dtype(), {array.shape()[2]}, {array.strides()[2]}};
}

void choose_op(Job& job, std::string_view op, std::string_view form, const View& x, const View& y) {
  const View out = job.output;
  for (const Elementwise kind : {Elementwise::add, Elementwise::axpy}) {
    if (op != name_of(kind)) continue;
    job.call = [=](Queue& queue) { elementwise(queue, kind, x, y, out, 0.3); };
    job.check = [=] { return verify(kind, x, y, out, 0.3); };
  }
  for (const Reduction kind : {Reduction::dot, Reduction::sum, Reduction::min, Reduction::norm}) {
    if (op != name_of(kind)) continue;
    job.call = [=](Queue& queue) { reduce(queue, kind, x, y, out); };
    job.check = [=, &job] { return verify(kind, x, y, sum(job.queue, out)); };
  }
  const View first = row(out, 0);
  const View last = row(out, out.shape()[1] - 1);
  const View keys = row(x, 0);
  const View values = row(y, 0);
  if (op == "scan") job.call = [=](Queue& queue) { scan(queue, keys, first); };
  if (op == "keys") job.call = [=](Queue& queue) { sort(queue, keys, first); };
  if (op == "pairs") job.call = [=](Queue& queue) { sort(queue, keys, values, first, last); };
  if (job.call) return;
  const auto transpose = [&](int i) {
    return form[i] == 'T' ? Transpose::transpose : Transpose::none;
  };
  const GemmOptions options{1, 0, transpose(0), transpose(1), parse_engine(op)};
  job.call = [=](Queue& queue) { gemm(queue, x, y, out, options); };
  job.check = [=] { return verify(x, y, out, options); };
}

}  // namespace

extern "C" {

const char* bench_error() { return last_error.c_str(); }

const char* bench_device_name(const char* id) {
  return guarded<const char*>(nullptr, [&] { return Device{id}.name().c_str(); });
}

/// `extents` is the input's height, width and channels. Both arrays are dense and of one type.
Job* bench_open(const char* id, const char* text, const char* type, const std::int64_t* extents,
                void* input, void* output, Memory memory) {
  return guarded<Job*>(nullptr, [&] {
    const Device device{id};
    const Pipeline pipeline = Pipeline::parse(text);
    const View source{input, parse_dtype(type), Shape{std::span{extents, 3}}};
    const View result{output, source.dtype(), pipeline.output_shape(source.shape())};
    auto job = make_job(device, memory, result);
    const View in = placed_input(*job, device, memory, source);
    job->call = [=, out = job->output](Queue& queue) { filter(queue, pipeline, in, out); };
    job->check = [=, out = job->output] { return verify(pipeline, in, out); };
    job->run_once();
    return job.release();
  });
}

/// `op` is a vector op, a SortCase's op, or an engine for a product whose `form` is such as "NT".
/// The arrays are two inputs and the output, dense, with three extents each.
Job* bench_open_arrays(const char* id, const char* op, const char* type, const char* form,
                       const std::int64_t* extents, void** arrays, Memory memory) {
  return guarded<Job*>(nullptr, [&] {
    const Device device{id};
    const auto array = [&](int i) {
      return View{arrays[i], parse_dtype(type), Shape{std::span{extents + 3 * i, 3}}};
    };
    auto job = make_job(device, memory, array(2));
    choose_op(*job, op, form, placed_input(*job, device, memory, array(0)),
              placed_input(*job, device, memory, array(1)));
    job->run_once();
    return job.release();
  });
}

/// Seconds for calling a Fortran routine `calls` times with each row of 20 arguments.
double bench_fortran(void* routine, void* const (*table)[20], std::int64_t rows, int calls) {
  const auto start = Clock::now();
  for (int call = 0; call < calls; ++call) {
    for (void* const* row : std::span{table, static_cast<std::size_t>(rows)}) {
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        reinterpret_cast<void (*)(std::decay_t<decltype(row[I])>...)>(routine)(row[I]...);
      }(std::make_index_sequence<20>{});
    }
  }
  return seconds_since(start);
}

void bench_close(Job* job) { delete job; }

/// Seconds for all the calls. `queuing` gets the part that passed before the last wait.
double bench_time(Job* job, Style style, int calls, double* queuing) {
  return guarded(-1.0, [&] {
    if (style == Style::replayed && !job->sequences.contains(calls)) {
      job->queue
          .replay(job->sequences.emplace(calls, job->queue.record([&] { job->queue_calls(calls); }))
                      .first->second)
          .wait();
    }
    const auto start = Clock::now();
    *queuing = 0;
    for (int round = 0; round < (style == Style::waited ? calls : 1); ++round) {
      const auto round_start = Clock::now();
      if (style == Style::replayed) {
        job->queue.replay(job->sequences.at(calls));
      } else {
        job->queue_calls(style == Style::queued ? calls : 1);
      }
      *queuing += seconds_since(round_start);
      job->queue.wait();
    }
    return seconds_since(start);
  });
}

/// Brings the result to the array that bench_open was given.
int bench_fetch(Job* job) {
  return guarded(-1, [&] {
    if (job->output.location().memory) copy(job->queue, job->output, job->host_output).wait();
    return 0;
  });
}

/// The number of samples that differ from the reference.
std::int64_t bench_verify(Job* job) {
  return guarded<std::int64_t>(-1, [&] { return job->check().mismatches; });
}

/// Seconds for `calls` plain copies, on all of Heddle's threads or on one.
double bench_copy(const char* source, char* target, std::int64_t bytes, bool threaded, int calls) {
  const std::int64_t parts = threaded ? thread_count() : 1;
  const auto start = Clock::now();
  for (int call = 0; call < calls; ++call) {
    parallel_for(parts, [&](std::int64_t part) {
      const std::int64_t first = bytes * part / parts;
      std::memcpy(target + first, source + first, bytes * (part + 1) / parts - first);
    });
  }
  return seconds_since(start);
}

/// Fused multiply-adds a second, on all of Heddle's threads.
double bench_peak_rate() { return cpu::measure_peak(); }

int bench_threads() { return thread_count(); }
}
