// What can be seen of devices that this machine lacks: their limits, and that their kernels
// compile.
#include <gmock/gmock.h>

#include <set>

#include "core/os.hpp"
#include "gpu/backend.hpp"
#include "support/devices.hpp"
#include "support/idle_driver.hpp"

extern "C" void heddle_compile_cuda(const std::string& source, int capability, std::string& binary);

namespace heddle::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Seen {
  std::set<std::string> sources;
  int most_threads = 0;
  std::int64_t most_local_bytes = 0;
  /// What each kernel allows, whatever the device does.
  int kernels_limit = 1024;
};

struct WatchedStream final : IdleStream {
  explicit WatchedStream(Seen& record) : seen(record) {}
  using IdleStream::launch;
  void launch(const driver::Launch& launch) override {
    if (launch.threads > seen.kernels_limit) throw DeviceError("the group is too large");
    seen.most_threads = std::max(seen.most_threads, launch.threads);
    seen.most_local_bytes = std::max(seen.most_local_bytes, launch.local_bytes);
  }
  Seen& seen;
};

struct WatchedContext final : IdleContext {
  WatchedContext(Seen& record, driver::Dialect dialect, bool hopper) : seen(record) {
    limits.dialect = dialect;
    limits.has_hopper_tensor_cores = hopper;
  }
  std::unique_ptr<driver::Stream> make_stream() override {
    return std::make_unique<WatchedStream>(seen);
  }
  // The source is its own binary, so a warm cache shows it too.
  std::string compile(const std::string& source) override { return source; }
  std::unique_ptr<driver::Kernel> load(const std::string& binary) override {
    seen.sources.insert(binary);
    return std::make_unique<IdleKernel>(seen.kernels_limit);
  }
  Seen& seen;
};

class Pretended {
 public:
  Pretended(const DeviceInfo& info, bool hopper)
      : backend_({info, [this, hopper, cuda = info.id.starts_with("cuda")](const std::string&) {
                    return std::make_unique<WatchedContext>(
                        seen, cuda ? driver::Dialect::cuda : driver::Dialect::opencl, hopper);
                  }}) {}

  void multiply(DType dtype, std::int64_t m, std::int64_t n, std::int64_t k,
                Engine engine = Engine::automatic) {
    const Device device{backend_};
    Queue queue{device};
    gemm(queue, allocate(device, dtype, {m, k}), allocate(device, dtype, {k, n}),
         allocate(device, dtype, {m, n}), {.engine = engine})
        .wait();
  }

  void run_vector_ops(DType dtype) {
    const Device device{backend_};
    Queue queue{device};
    const View x = allocate(device, dtype, {1'000'000});
    add(queue, x, x, x);
    for (int kind = 0; kind < 5; ++kind)
      reduce(queue, static_cast<Reduction>(kind), x, x, x.slice(0, 0, 1));
    queue.wait();
  }

  void run_primitives(DType dtype) {
    const Device device{backend_};
    Queue queue{device};
    const View x = allocate(device, dtype, {1'000'000});
    const View indices = allocate(device, DType::u32, x.shape());
    sort(queue, x.slice(0, 0, 100), x.slice(0, 0, 100));
    argsort(queue, x, indices);
    scan(queue, x, x);
    lower_bound(queue, x, x, indices);
    queue.wait();
  }

  Seen seen;

 private:
  gpu::Backend backend_;
};

DeviceInfo info_of(const char* id, int group_size, std::int64_t local_bytes, bool has_f64) {
  DeviceInfo info;
  info.id = id;
  info.units = 132;
  info.memory_bytes = std::int64_t{80} << 30;
  info.max_group_size = group_size;
  info.local_memory_bytes = local_bytes;
  info.has_f64 = has_f64;
  return info;
}

TEST(APretendedDevice, WithoutF64SaysSo) {
  Pretended device{info_of("opencl:7", 256, 32 << 10, false), false};
  EXPECT_THAT([&] { device.multiply(DType::c128, 9, 9, 9); },
              ThrowsMessage<DeviceError>(HasSubstr("opencl:7 has no f64")));
  EXPECT_THAT([&] { device.run_vector_ops(DType::f64); },
              ThrowsMessage<DeviceError>(HasSubstr("opencl:7 has no f64")));
}

TEST(APretendedDevice, WithoutTheNamedEngineSaysSo) {
  Pretended device{info_of("opencl:7", 256, 32 << 10, false), false};
  EXPECT_THAT([&] { device.multiply(DType::f32, 9, 9, 9, Engine::clblast); },
              ThrowsMessage<DeviceError>("opencl:7: the clblast engine is absent: there is none"));
}

TEST(APretendedDevice, ThatIsSmallGetsSmallGroups) {
  for (const int group_size : {1, 48, 64}) {
    Pretended device{info_of("opencl:7", group_size, 8 << 10, true), false};
    for (const DType dtype : {DType::f32, DType::c128}) device.multiply(dtype, 3000, 3000, 3000);
    device.run_vector_ops(DType::f64);
    EXPECT_LE(device.seen.most_threads, group_size);
    EXPECT_LE(device.seen.most_local_bytes, 8 << 10);
  }
}

TEST(APretendedDevice, WithLittleLocalMemoryStillSorts) {
  Pretended device{info_of("opencl:7", 256, 16 << 10, true), false};
  device.run_primitives(DType::u64);
  EXPECT_LE(device.seen.most_local_bytes, 16 << 10);
}

TEST(APretendedDevice, WhoseKernelsAllowLessThanItDoesGetsSmallerGroups) {
  Pretended device{info_of("opencl:7", 1024, 32 << 10, true), false};
  device.seen.kernels_limit = 128;
  device.multiply(DType::f32, 3000, 3000, 3000);
  device.run_vector_ops(DType::f32);
  device.run_primitives(DType::u32);
  EXPECT_EQ(device.seen.most_threads, 128);
}

TEST(Nvrtc, CompilesTheKernelsOfLinearAlgebraAndSorts) {
  if (const std::string problem = os::plugin_problem("nvrtc", "heddle_compile_cuda");
      !problem.empty()) {
    if (is_required("nvrtc")) FAIL() << problem;
    GTEST_SKIP() << problem;
  }
  const auto compile = reinterpret_cast<decltype(&heddle_compile_cuda)>(
      os::plugin_symbol("nvrtc", "heddle_compile_cuda"));
  // An older card must get an answer from the tensor engine too.
  for (const int capability : {80, 90}) {
    Pretended device{info_of("cuda:7", 1024, 227 << 10, true), capability == 90};
    device.multiply(DType::f32, 4096, 4096, 4096, Engine::tensor);
    device.multiply(capability == 90 ? DType::c64 : DType::f64, 100, 100, 10'000);
    device.multiply(capability == 90 ? DType::f32 : DType::c128, 8192, 1, 8192);
    device.run_vector_ops(capability == 90 ? DType::f32 : DType::f64);
    device.run_primitives(capability == 90 ? DType::u32 : DType::f64);
    bool has_tensor_kernel = false;
    for (const std::string& source : device.seen.sources) {
      std::string binary;
      compile(source, capability, binary);
      EXPECT_THAT(binary, testing::StartsWith("\177ELF"));
      has_tensor_kernel |= source.contains("wgmma");
    }
    EXPECT_EQ(has_tensor_kernel, capability == 90);
  }
}

}  // namespace
}  // namespace heddle::test
