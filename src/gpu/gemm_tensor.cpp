// The host's side of kernels/tensor_*.cu: split, multiply, and let SGEMM make the tiles left over.
// Nothing waits for the checks, so a product stays asynchronous and can be recorded.
#include "core/arithmetic.hpp"
#include "gpu/gemm.hpp"

namespace heddle::gpu {
namespace {

constexpr std::int64_t tile_side = 128;
constexpr std::int64_t piece = 64;
constexpr std::int64_t block = 16;
constexpr int stages = 3;

/// These mirror the structs in kernels/tensor_common.cu.
struct Halves {
  std::int64_t pieces, facts, blocks;
};
struct TensorArguments {
  ProductArguments product;
  Halves a, b;
};

std::int64_t tiles_of(const GemmOp& op) {
  return ceil_div(op.m(), tile_side) * ceil_div(op.n(), tile_side);
}

struct Scratch {
  explicit Scratch(const GemmOp& op) {
    take(tiles_of(op));
    for (const auto& [halves, count] : {std::pair{&a, op.m()}, {&b, op.n()}}) {
      const std::int64_t lines = round_up(count, tile_side);
      *halves = {take(4 * lines * round_up(op.k(), piece)), take(8 * lines),
                 take(8 * lines / block)};
    }
  }

  std::int64_t take(std::int64_t wanted) {
    return std::exchange(bytes, bytes + round_up(wanted, 1024));
  }

  std::int64_t bytes = 0;
  Halves a{}, b{};
};

void multiply_one(const GemmOp& op, const Scratch& layout, const driver::Buffer& scratch,
                  const Launcher& launcher) {
  const TensorArguments arguments{ProductArguments{op}, layout.a, layout.b};
  // A line of up to 2048 elements stays in the registers of its 32 threads.
  const int run = op.k() > 1024 ? 8 : (op.k() > 512 ? 4 : 2);
  const KernelForm split{{"numbers", "gemm_common", "tensor_common", "tensor_split"},
                         32 * block,
                         4 << 10,
                         run == 8 ? 1 : 2,
                         {{{"DOUBLE", 0}, {"PARTS", 1}, {"RUN", run}}}};
  launcher.launch(split, (round_up(op.m(), tile_side) + round_up(op.n(), tile_side)) / block,
                  {&buffer_of(op.a), &buffer_of(op.b), &scratch}, arguments);
  const KernelForm product{
      {"numbers", "gemm_common", "tensor_common", "tensor_hopper", "tensor_product"},
      288,
      stages * tile_side * piece * 8 + (6 << 10),
      1,
      {{{"DOUBLE", 0}, {"PARTS", 1}, {"STAGES", stages}}}};
  launcher.launch(product, std::min<std::int64_t>(tiles_of(op), launcher.device.info.units),
                  {&scratch, &buffer_of(op.output)}, arguments);
  multiply_marked_tiles(op, scratch, launcher);
}

}  // namespace

bool suits_tensor_cores(const GemmOp& op, const Resources& device) {
  return device.context->traits().has_hopper_tensor_cores && op.dtype() == DType::f32 &&
         op.k() >= 512 && op.k() < 1 << 28 && std::min(op.m(), op.n()) >= 32;
}

bool tensor_cores_pay(const GemmOp& op, const Resources& device) {
  // Microseconds for one product on an H100.
  const auto m = static_cast<double>(op.m()), n = static_cast<double>(op.n()),
             k = static_cast<double>(op.k());
  const auto rounds = static_cast<double>(ceil_div(tiles_of(op), device.info.units));
  const double tensor = 5 + (m + n) * k * 3e-6 + rounds * (2.5 + k * 0.0185);
  return tensor < 4 + m * n * k * 2 / 40e6;
}

bool multiply_on_tensor_cores(const GemmOp& op, const Launcher& launcher) {
  const Scratch layout{op};
  BufferPool::Lease scratch;
  try {
    scratch = launcher.scratch(layout.bytes);
  } catch (const driver::OutOfMemory&) {
    return false;
  }
  for (std::int64_t index = 0; index < op.batch(); ++index)
    multiply_one(op.item(index), layout, *scratch, launcher);
  return true;
}

}  // namespace heddle::gpu
