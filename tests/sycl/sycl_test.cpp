// heddle/sycl.hpp, on whichever device SYCL selects.
#include "heddle/sycl.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <numeric>

namespace heddle {
namespace {

using Kind = sycl::usm::alloc;

template <class T>
auto usm(sycl::queue& queue, std::size_t count, Kind kind = Kind::shared) {
  const auto release = [queue](T* memory) { sycl::free(memory, queue); };
  return std::shared_ptr<T[]>{sycl::malloc<T>(count, queue, kind), release};
}

template <class Call>
std::error_code failure_of(const Call& call) try {
  call();
  return {};
} catch (const sycl::exception& error) {
  return error.code();
}

TEST(Sycl, MultipliesInEveryKindOfMemory) {
  sycl::queue queue;
  const std::int64_t m = 67, n = 45, k = 131;
  std::vector<float> a(m * k), b(k * n), c(m * n);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::sin(static_cast<float>(i));
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = std::cos(static_cast<float>(i));
  for (const Kind kind : {Kind::device, Kind::shared, Kind::host}) {
    const auto memory = usm<float>(queue, 1 + a.size() + b.size() + c.size(), kind);
    float* const left = memory.get() + 1;
    float* const right = left + a.size();
    float* const out = right + b.size();
    const sycl::event product =
        gemm(queue, view(left, {m, k}), view(right, {k, n}), view(out, {m, n}), {},
             {queue.copy(a.data(), left, a.size()), queue.copy(b.data(), right, b.size())});
    std::ranges::fill(c, -1);
    queue.copy(out, c.data(), c.size(), product).wait_and_throw();
    EXPECT_TRUE(verify(view(a, {m, k}), view(b, {k, n}), view(c, {m, n})).passed());
  }
}

TEST(Sycl, ChainsWithKernelsWithoutWaiting) {
  const Shape shape{93, 131};
  const auto count = static_cast<std::size_t>(shape.size());
  const Pipeline step = Pipeline{}.convolve({{0.1, 0.2, 0}, {0.1, 0.3, 0.1}, {0, 0.1, 0.1}});
  std::vector<float> expected(count);
  std::iota(expected.begin(), expected.end(), 0.0F);
  const std::vector<float> start = expected;
  Queue cpu{"cpu", {.blocking = true}};
  for (int round = 0; round < 20; ++round) {
    filter(cpu, step, view(expected, shape), view(expected, shape));
    for (std::size_t i = 0; i < count; ++i) expected[i] += static_cast<float>(i % 7);
  }

  for (const bool in_order : {false, true}) {
    sycl::queue queue = in_order ? sycl::queue{sycl::property::queue::in_order{}} : sycl::queue{};
    const auto memory = usm<float>(queue, 2 * count, Kind::device);
    float* const a = memory.get();
    float* const b = a + count;
    // Nothing can start until all has been submitted, so a call that waited would hang.
    std::promise<void> gate;
    sycl::event last = queue.submit([&](sycl::handler& handler) {
      handler.host_task([opened = gate.get_future().share()] { opened.wait(); });
    });
    last = queue.copy(start.data(), a, count, last);
    const auto after = [&] { return in_order ? Dependencies{} : Dependencies{last}; };
    for (int round = 0; round < 20; ++round) {
      last = filter(queue, step, view(a, shape), view(b, shape), after());
      last = queue.parallel_for(sycl::range{count}, after(),
                                [=](std::size_t i) { a[i] = b[i] + static_cast<float>(i % 7); });
    }
    gate.set_value();
    std::vector<float> result(count);
    queue.copy(a, result.data(), count, last).wait_and_throw();
    EXPECT_EQ(result, expected);
  }
}

TEST(Sycl, RunsEveryOtherOp) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const auto numbers = usm<float>(queue, 64);
  const auto integers = usm<int>(queue, 64);
  std::ranges::copy(std::array{3.0F, 1.0F, 2.0F, 1.0F}, numbers.get());
  const auto f = [&](int i, std::int64_t count = 4) { return view(&numbers[4 * i], {count}); };
  const auto n = [&](int i) { return view(&integers[4 * i], {4}); };
  std::vector<float> ordinary(4);
  elementwise(queue, Elementwise::axpy, f(0), f(0), f(1), 2);
  reduce(queue, Reduction::dot, f(0), f(1), f(2, 1));
  gemv(queue, f(0).reshape({2, 2}), f(0, 2), f(3, 2));
  sort(queue, f(0), f(4));
  sort(queue, f(0), f(1), f(5), f(6), {.descending = true});
  scan(queue, f(0), f(7));
  argsort(queue, f(0), n(0));
  lower_bound(queue, f(4), f(0), n(1));
  upper_bound(queue, f(4), f(0), n(2));
  bounds(queue, f(4), view(&integers[12], {3, 4}));
  submit(queue, [&](Queue& q) {
    mul(q, f(0), f(0), f(8));
    copy(q, f(8), f(9));
    add(q, f(9), f(0), f(9));
    download(q, f(9), view(ordinary));
  }).wait_and_throw();
  const auto floats = [&](int i, int count = 4) {
    return std::vector(&numbers[4 * i], &numbers[4 * i + count]);
  };
  using Floats = std::vector<float>;
  EXPECT_EQ(floats(1), (Floats{9, 3, 6, 3}));
  EXPECT_EQ(floats(2, 1), Floats{45});
  EXPECT_EQ(floats(3, 2), (Floats{10, 7}));
  EXPECT_EQ(floats(4), (Floats{1, 1, 2, 3}));
  EXPECT_EQ(floats(6), (Floats{9, 6, 3, 3}));
  EXPECT_EQ(floats(7), (Floats{0, 3, 4, 6}));
  EXPECT_EQ(std::vector(&integers[0], &integers[12]),
            (std::vector{1, 3, 2, 0, 3, 0, 2, 0, 4, 2, 3, 2}));
  EXPECT_EQ(std::vector(&integers[20], &integers[24]), (std::vector{0, 2, 1, 1}));
  EXPECT_EQ(ordinary, (Floats{12, 2, 6, 2}));
}

TEST(Sycl, ReportsFailuresAsSyclDoes) {
  std::vector<std::string> late;
  sycl::queue queue{[&](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) {
      try {
        std::rethrow_exception(error);
      } catch (const sycl::exception& thrown) {
        late.emplace_back(thrown.what());
      }
    }
  }};
  const auto memory = usm<float>(queue, 12);
  const View square = view(memory.get(), {2, 2});
  EXPECT_EQ(failure_of([&] { gemm(queue, square, view(memory.get(), {3, 2}), square); }),
            sycl::errc::invalid);
  EXPECT_EQ(failure_of([] { detail::require_served(sycl::backend::ext_oneapi_level_zero); }),
            sycl::errc::backend_mismatch);

  gemm(queue, square, square, view(&memory[4], {2, 2}), {.engine = Engine::clblast});
  queue.wait_and_throw();
  ASSERT_EQ(late.size(), 1U);
  EXPECT_NE(late[0].find("clblast"), std::string::npos);
  std::fill_n(memory.get(), 4, 1.0F);
  gemm(queue, square, square, view(&memory[4], {2, 2})).wait_and_throw();
  EXPECT_EQ(memory[4], 2);
}

}  // namespace
}  // namespace heddle
