// Users' own kernels.
#include <gmock/gmock.h>

#include <fstream>
#include <numeric>

#include "core/driver.hpp"
#include "core/os.hpp"
#include "gpu/parameter.hpp"
#include "support/devices.hpp"

extern "C" void heddle_compile_user_cuda(const std::string& source, const std::string& kernel,
                                         int capability, bool fuses,
                                         heddle::driver::UserBinary& compiled);

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Program portable{R"(
KERNEL void axpy(float alpha, const GLOBAL float* x, GLOBAL float* y, u32 count) {
  const u32 i = GROUP * THREADS + THREAD;
  if (i < count) y[i] = alpha * x[i] + y[i];
}
FUNCTION int mirrored(int i) { return THREADS - 1 - i; }
KERNEL void reverse(GLOBAL int* values, GLOBAL u32* calls) {
  SHARED int tile[THREADS];
  tile[THREAD] = values[THREAD];
  BARRIER();
  values[THREAD] = tile[mirrored(THREAD)];
  ATOMIC_ADD(calls, 1);
})"};

class Programs : public OnEachDevice {
 protected:
  static bool is_cuda() { return device().id().starts_with("cuda"); }
};

TEST_P(Programs, RunInOrderWithTheOps) {
  Queue queue{device()};
  Array<float> x{device(), {100}}, y{device(), {100}};
  fill(queue, x, 1.0F);
  scan(queue, x, y);
  const Sequence step = queue.record([&] {
    launch(queue, portable, "axpy", Grid::covering(100), 2.5, x, y, std::size_t{100});
    add(queue, y, x, y);
  });
  queue.replay(step);
  queue.replay(step);
  EXPECT_EQ(sum(queue, y), 4950 + 700);
}

TEST_P(Programs, TakeAnyView) {
  Queue queue{device()};
  std::vector<float> host(12);
  std::iota(host.begin(), host.end(), 0.0F);
  const View evens{host.data(), DType::f32, {6}, {8}};
  Array<float> resident{device(), {12}}, roaming{{6}};
  upload(queue, view(host), resident);
  fill(queue, roaming, 100.0F);
  const View tail = resident.view().slice(0, 6, 6);
  launch(queue, portable, "axpy", Grid::covering(6), 1, roaming, tail, 6);
  launch(queue, portable, "axpy", Grid::covering(6), 1, tail, evens, 6);
  launch(queue, portable, "axpy", Grid::covering(2), 1, evens, evens, 2);
  launch(queue, portable, "axpy", Grid::covering(0), 1, evens, evens, 6);
  queue.wait();
  EXPECT_THAT(host, ElementsAre(212, 1, 218, 3, 112, 5, 115, 7, 118, 9, 121, 11));
}

TEST_P(Programs, AlignAnArrayThatIsReadAsVectors) {
  const Program vectors{
      "KERNEL void copy_four(const GLOBAL float4* in, GLOBAL float4* out) { *out = *in; }"};
  Queue queue{device()};
  Array<float> array{device(), {9}};
  fill(queue, array, 1.0F);
  scan(queue, array, array);
  launch(queue, vectors, "copy_four", {}, array.view().slice(0, 1, 4), array.view().slice(0, 5, 4));
  EXPECT_EQ(sum(queue, array), 20);
}

TEST_P(Programs, ShareMemoryWithinAGroup) {
  Queue queue{device()};
  std::array values{1, 2, 3, 4, 5};
  std::array calls{0U};
  launch(queue, portable, "reverse", {{1}, {5}}, view(values), view(calls)).wait();
  EXPECT_THAT(values, ElementsAre(5, 4, 3, 2, 1));
  EXPECT_EQ(calls[0], 5U);
}

TEST_P(Programs, ComeFromFilesInTheDevicesOwnDialect) {
  const auto file =
      std::filesystem::path{testing::TempDir()} / (is_cuda() ? "a \"grid\".cu" : "a \"grid\".cl");
  std::ofstream{file} << "\xef\xbb\xbf"
                      << (is_cuda() ? R"(
    template <class T> __global__ void grid(T* out, short base) {
      extern __shared__ int words[];
      __shared__ int fixed[1];
      words[15000] = fixed[0] = base;
      const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = threadIdx.z;
      out[(z * 3 + y) * 4 + x] = (words[15000] + fixed[0]) / 2 + 100 * z + 10 * y + x;
    })"
                                    : R"(
    __kernel void grid(__global int* out, short base) {
      const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[(z * 3 + y) * 4 + x] = base + 100 * z + 10 * y + x;
    })");
  Queue queue{device()};
  std::vector<int> out(24);
  launch(queue, Program::read(file), is_cuda() ? "grid<int>" : "grid",
         {{2, 3}, {2, 1, 2}, is_cuda() ? 60004 : 0}, view(out), 1000)
      .wait();
  for (int i = 0; i < 24; ++i) EXPECT_EQ(out[i], 1000 + i / 12 * 100 + i / 4 % 3 * 10 + i % 4);
  std::filesystem::remove(file);
  EXPECT_THAT([&] { Program::read(file); }, ThrowsMessage<InputError>(HasSubstr(file.string())));
}

TEST_P(Programs, ShowErrorsAtTheUsersOwnLines) {
  Queue queue{device()};
  const Program broken{"KERNEL void run() {\n\n  oops;\n}", Dialect::portable, "mine.k"};
  EXPECT_THAT(
      [&] { launch(queue, broken, "run", {}); },
      ThrowsMessage<InputError>(AllOf(ContainsRegex("mine.k[(:]3[):]"), HasSubstr("oops"))));
  EXPECT_THAT([&] { launch(queue, portable, "absent", {}); },
              ThrowsMessage<InputError>(HasSubstr("absent")));
}

TEST_P(Programs, RefuseWhatDoesNotFit) {
  Queue queue{device()};
  std::vector<float> numbers(4);
  std::vector<int> integers(4);
  const View x = view(numbers);
  const auto expect_refused = [&](const char* cause, const Grid& grid, const auto&... arguments) {
    EXPECT_THAT([&] { launch(queue, portable, "axpy", grid, arguments...); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const Grid grid = Grid::covering(4);
  expect_refused("takes 4 arguments, not 3", grid, 1, x, x);
  expect_refused("an array of i32", grid, 1, view(integers), x, 4);
  expect_refused("parameter 1", grid, x, x, x, 4);
  expect_refused("cannot hold", grid, 1, x, x, -1);
  expect_refused("cannot hold", grid, 1, x, x, 4.5);
  expect_refused("threads", {{1}, {1 << 20}}, 1, x, x, 4);
  expect_refused("axes", {{1, 1}, {64}}, 1, x, x, 4);
  const Program other{"", is_cuda() ? Dialect::opencl : Dialect::cuda};
  EXPECT_THAT([&] { launch(queue, other, "run", {}); },
              ThrowsMessage<InputError>(HasSubstr("dialect needs")));
  Queue cpu{"cpu"};
  EXPECT_THROW(launch(cpu, portable, "axpy", grid, 1, x, x, 4), InputError);
}

INSTANTIATE_TEST_SUITE_P(, Programs, testing::ValuesIn(gpu_ids()), device_label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Programs);

TEST(Nvrtc, TellsTheParametersOfAKernel) {
  if (const std::string problem = os::plugin_problem("nvrtc", "heddle_compile_user_cuda");
      !problem.empty()) {
    ASSERT_FALSE(is_required("nvrtc")) << problem;
    GTEST_SKIP() << problem;
  }
  const auto compile = reinterpret_cast<decltype(&heddle_compile_user_cuda)>(
      os::plugin_symbol("nvrtc", "heddle_compile_user_cuda"));
  const std::string source = R"(
    template <class A, class B> struct Pair { A a; B b; };
    typedef unsigned long long count;
    extern "C" __global__ void plain(const float* __restrict__, count, Pair<int, float>) {}
    namespace mine { template <class T> __global__ void none() {} })";
  driver::UserBinary compiled;
  compile(source, "plain", 90, true, compiled);
  EXPECT_EQ(compiled.symbol, "plain");
  ASSERT_EQ(compiled.parameters.size(), 3U);
  const auto fit = [&](int i, const Argument& argument) {
    return gpu::Parameter{compiled.parameters[i], driver::Dialect::cuda}.fit(argument, i);
  };
  EXPECT_FALSE(fit(0, allocate(DType::f32, {1})).is_writable);
  EXPECT_EQ(fit(1, 7).dtype, DType::u64);
  EXPECT_THAT([&] { fit(2, 7); }, ThrowsMessage<InputError>(HasSubstr("Pair<int, float>")));
  compile(source, "mine::none<int>", 90, true, compiled);
  EXPECT_TRUE(compiled.parameters.empty());
  EXPECT_THAT([&] { compile("#line 7 \"mine.cu\"\noops", "run", 90, true, compiled); },
              ThrowsMessage<InputError>(HasSubstr("mine.cu(7)")));
}

}  // namespace
}  // namespace heddle::test
