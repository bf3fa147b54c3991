// Keeps an image on a GPU through a long chain of convolutions, and waits only at the end.
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main() try {
  const heddle::Shape shape{128, 128};
  std::vector<float> pixels(shape.size());
  pixels[64 * 128 + 64] = 1;
  const heddle::View host = heddle::view(pixels, shape);
  const auto blur =
      heddle::Pipeline{}.convolve({{0, 0.125, 0}, {0.125, 0.5, 0.125}, {0, 0.125, 0}});

  const heddle::Device gpu = heddle::devices().at(1);  // or heddle::Device{"cuda"}
  heddle::Queue queue{gpu};
  heddle::Array<float> a{gpu, shape}, b{gpu, shape};
  heddle::upload(queue, host, a);
  heddle::filter(queue, blur, a, b);  // no wait between calls
  heddle::filter(queue, blur, b, a);

  const heddle::Sequence step = queue.record([&] {
    heddle::filter(queue, blur, a, b);
    heddle::filter(queue, blur, b, a);
  });
  for (int i = 0; i < 100; ++i) queue.replay(step);

  heddle::download(queue, a, host).wait();
  const double heat = heddle::sum(queue, a);
  std::cout << "The peak has sunk to " << pixels[64 * 128 + 64] << ", and the sum is " << heat
            << '\n';
  return pixels[64 * 128 + 64] < 0.01 && std::abs(heat - 1) < 1e-4 ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
