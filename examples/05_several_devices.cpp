// Shares one filter between the CPU and a GPU, and gets the bits that the CPU alone gives.
#include <heddle/heddle.hpp>
#include <iostream>
#include <numeric>
#include <vector>

int main() try {
  const heddle::Shape shape{1000, 1000};
  std::vector<float> image(shape.size()), alone(shape.size()), shared(shape.size());
  std::iota(image.begin(), image.end(), 0.0F);
  const auto blur = heddle::Pipeline{}.gaussian(1);

  // The GPUs follow the CPU in the list of devices. "all" would take only those that help.
  heddle::Queue both{"cpu," + heddle::devices().at(1).id()};
  heddle::Queue cpu{"cpu"};
  const heddle::Event done =
      heddle::filter(both, blur, heddle::view(image, shape), heddle::view(shared, shape));
  heddle::filter(cpu, blur, heddle::view(image, shape), heddle::view(alone, shape)).wait();
  done.wait();

  for (const heddle::Device& device : done.devices()) std::cout << device.id() << " took part\n";
  return shared == alone ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
