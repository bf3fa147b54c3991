// Uses Heddle before main, and returns from main with work still queued.
#include <heddle/heddle.hpp>

namespace {
heddle::Queue queue;
heddle::Array<float> array{queue.device(), {300, 300}};
const heddle::Event filled = heddle::fill(queue, array, 1.0F);
}  // namespace

int main() {
  for (int i = 0; i < 20; ++i) heddle::add(queue, array, array, array);
}
