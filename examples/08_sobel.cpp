// Finds the edges in a picture, on the device that HEDDLE_DEVICE names, and checks the result.
#include <cstdint>
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main() try {
  const std::int64_t height = 480;
  const std::int64_t width = 640;
  std::vector<std::uint8_t> rgb(height * width * 3);
  std::vector<std::uint8_t> out(height * width);
  for (std::size_t i = 0; i < rgb.size(); ++i) rgb[i] = i / 3 % width / 80 * 30;

  heddle::Queue queue;
  const auto edges = heddle::Pipeline{}.gray().gaussian(1.5).sobel();
  const auto input = heddle::view(rgb, {height, width, 3});
  const auto output = heddle::view(out, {height, width});
  heddle::filter(queue, edges, input, output);
  queue.wait();

  const heddle::Verification check = heddle::verify(edges, input, output);
  std::cout << to_string(check) << '\n';
  return check.passed() ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
