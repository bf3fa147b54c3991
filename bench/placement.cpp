// How close "auto" comes to the best fixed device, over a seeded mix of ops on host data.
// Usage: bench_placement [SEED [COUNT]]
#include <atomic>
#include <cmath>
#include <numeric>
#include <random>
#include <thread>

#include "core/clock.hpp"
#include "heddle/heddle.hpp"
#include "runtime/advisor.hpp"

namespace heddle {
namespace {

struct Case {
  std::string name;
  std::function<Event(Queue&)> call;
};

class Mix {
 public:
  explicit Mix(unsigned seed) : random_(seed) {
    for (float& number : numbers_) number = std::uniform_real_distribution{0.0F, 1.0F}(random_);
    for (std::uint32_t& word : words_) word = random_();
  }

  Case draw(int index) {
    const std::int64_t n = size(1e3, 2e7);
    const View x = view(numbers_.data(), {n});
    const View y = view(numbers_.data() + n, {n});
    const View keys = view(words_.data(), {n});
    const View out = output(DType::f32, {n});
    const View sorted = output(DType::u32, {n});
    const auto named = [&](const char* op) { return fmt::format("{} {}", op, n); };
    switch (index % 10) {
      case 0: return {named("axpy"), [=](Queue& q) { return axpy(q, 2, x, y, out); }};
      case 1:
        return {named("sum"),
                [=](Queue& q) { return reduce(q, Reduction::sum, x, {}, out.slice(0, 0, 1)); }};
      case 2: return {named("scan"), [=](Queue& q) { return scan(q, x, out); }};
      case 3: return {named("sort f32"), [=](Queue& q) { return sort(q, x, out); }};
      case 4: return {named("argsort"), [=](Queue& q) { return argsort(q, keys, sorted); }};
      case 5: return product(size(30, 4000), 1, size(30, 4000));
      case 6: return product(size(100, 4000), size(100, 4000), size(100, 4000));
      default: return filtering();
    }
  }

 private:
  static constexpr std::size_t most = 64 << 20;

  std::int64_t size(double least, double largest) {
    return std::llround(
        std::exp(std::uniform_real_distribution{std::log(least), std::log(largest)}(random_)));
  }

  View output(DType dtype, const Shape& shape) { return {outputs_.data(), dtype, shape}; }

  Case product(std::int64_t m, std::int64_t n, std::int64_t k) {
    const View a = view(numbers_.data(), {m, k});
    const View b = view(numbers_.data() + m * k, {k, n});
    const View c = output(DType::f32, {m, n});
    return {fmt::format("gemm {}x{}x{}", m, n, k), [=](Queue& q) { return gemm(q, a, b, c); }};
  }

  Case filtering() {
    constexpr std::array texts{"gaussian sigma=1", "gaussian sigma=4",
                               "gray | gaussian sigma=1.5 | sobel", "box size=7"};
    const std::size_t kind = random_() % (texts.size() + 2);
    const std::int64_t side = kind % 2 == 0 ? 9 : 25;
    const Pipeline pipeline =
        kind < texts.size() ? Pipeline::parse(texts[kind])
                            : Pipeline{}.correlate(
                                  {side, side, {numbers_.begin(), numbers_.begin() + side * side}});
    const std::int64_t width = size(100, 5000);
    const bool is_colour = random_() % 2 == 0;
    const View image = is_colour ? View{words_.data(), DType::u8, {width * 3 / 4, width, 3}}
                                 : view(numbers_.data(), {width * 3 / 4, width});
    const View result = output(image.dtype(), pipeline.output_shape(image.shape()));
    return {
        fmt::format("{}, {} {}", kind < texts.size() ? texts[kind] : fmt::format("dense {}", side),
                    to_string(image.shape()), name_of(image.dtype())),
        [=](Queue& q) { return filter(q, pipeline, image, result); }};
  }

  std::mt19937 random_;
  std::vector<float> numbers_ = std::vector<float>(most);
  std::vector<std::uint32_t> words_ = std::vector<std::uint32_t>(most / 2);
  std::vector<float> outputs_ = std::vector<float>(most / 2);
};

void compile_all(const std::vector<Case>& cases, const std::vector<Device>& fixed) {
  std::atomic<std::size_t> next{0};
  std::vector<std::jthread> threads(Device{"cpu"}.info().units);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[&] {
      for (std::size_t job = next++; job < cases.size() * fixed.size(); job = next++) {
        Queue queue{fixed[job % fixed.size()], {.blocking = true}};
        cases[job / fixed.size()].call(queue);
      }
    }};
  }
}

/// The median of each queue. They take turns, since the machine's speed drifts, and in changing
/// order, since each leaves the caches and threads to the next.
std::vector<double> race(const Case& timed, std::vector<Queue>& queues) {
  std::vector<std::vector<double>> times(queues.size());
  std::vector<std::size_t> order(queues.size());
  std::iota(order.begin(), order.end(), 0);
  for (int round = 0; round < 12; ++round) {
    std::ranges::shuffle(order, std::mt19937{static_cast<unsigned>(round)});
    for (const std::size_t i : order) {
      const bool is_hopeless =
          round > 0 && i + 1 < queues.size() && median(times[i]) > 3 * median(times.back());
      if (is_hopeless) continue;
      for (const auto start = Clock::now(); seconds_since(start) < 1e-3;) timed.call(queues[i]);
      const auto start = Clock::now();
      do {
        times[i].push_back(seconds_for([&] { timed.call(queues[i]); }));
      } while (seconds_since(start) < 2e-3);
    }
  }
  std::vector<double> medians;
  for (const auto& own : times) medians.push_back(median(own));
  return medians;
}

/// Of a filter that is too large to go to the CPU unasked.
double seconds_to_choose() {
  const View image = allocate(DType::f32, {500, 500});
  const Op op = make_filter(Pipeline{}.gaussian(1), image, allocate(DType::f32, image.shape()));
  constexpr int count = 100'000;
  Plan plan;
  return seconds_for([&] {
           for (int i = 0; i < count; ++i) {
             Advisor::instance().plan(op, {placement::Mode::fastest}, plan);
             Advisor::instance().learn(plan, plan.parts[0].predicted_seconds);
           }
         }) /
         count;
}

void summarise(const char* what, const std::vector<double>& ratios) {
  fmt::print("{}: mean {:.3f}, worst {:.3f}\n", what,
             std::reduce(ratios.begin(), ratios.end()) / static_cast<double>(ratios.size()),
             std::ranges::max(ratios));
}

void run(unsigned seed, int count) {
  Mix mix{seed};
  std::vector<Case> cases;
  for (int i = 0; i < count; ++i) cases.push_back(mix.draw(i));
  std::vector<Device> fixed = devices();
  std::erase(fixed, Device{"reference"});
  compile_all(cases, fixed);
  std::vector<Queue> queues;
  for (const Device& device : fixed) queues.emplace_back(device, QueueOptions{.blocking = true});
  Queue& automatic = queues.emplace_back("auto", QueueOptions{.blocking = true});

  std::vector<double> first_choices;
  std::vector<double> settled;
  for (const Case& timed : cases) {
    const Placement first = automatic.explain([&] { timed.call(automatic); }).at(0);
    int calls = 0;
    for (const auto start = Clock::now(); calls < 24 || seconds_since(start) < 10e-3; ++calls)
      timed.call(automatic);
    const std::vector<double> seconds = race(timed, queues);
    const double best = *std::min_element(seconds.begin(), seconds.end() - 1);
    first_choices.push_back(
        seconds[std::ranges::find(fixed, Device{first.chosen[0]}) - fixed.begin()] / best);
    settled.push_back(seconds.back() / best);
    fmt::print("{:<52}", timed.name);
    for (std::size_t i = 0; i < fixed.size(); ++i) {
      const auto predicted =
          std::ranges::find(first.predictions, fixed[i].id(), &Prediction::device);
      fmt::print(" {} {:>8} (predicted {:.2f}x)", fixed[i].id(), format_seconds(seconds[i]),
                 predicted->total() / seconds[i]);
    }
    fmt::print("  first {:.2f}, settled {:.2f}\n", first_choices.back(), settled.back());
    std::fflush(stdout);
  }
  summarise("The device of the first call, over the best", first_choices);
  summarise("auto after 24 calls and 10 ms, over the best", settled);
  fmt::print("Choosing and learning: {:.2f} us a call\n", 1e6 * seconds_to_choose());
}

}  // namespace
}  // namespace heddle

int main(int argc, char** argv) {
  heddle::run(argc > 1 ? std::stoi(argv[1]) : 3, argc > 2 ? std::stoi(argv[2]) : 60);
}
