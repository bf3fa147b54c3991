// Asks from which size on a GPU pays for a product of host data. `heddle calibrate` makes the
// answers exact, and `heddle breakeven` gives them for every op.
#include <heddle/heddle.hpp>
#include <iostream>

int main() try {
  heddle::Queue queue;
  for (const std::int64_t side : {64, 1024, 8192}) {
    // Explaining runs nothing, so this memory is never touched.
    const heddle::View a = heddle::allocate(heddle::DType::f32, {side, side});
    const heddle::View c = heddle::allocate(heddle::DType::f32, {side, side});
    std::cout << side << " x " << side << ' ';
    for (const heddle::Placement& p : queue.explain([&] { heddle::gemm(queue, a, a, c); }))
      std::cout << to_string(p) << '\n';
  }
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
