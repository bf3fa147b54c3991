// Adds two vectors on whichever device is the fastest for it.
#include <heddle/heddle.hpp>
#include <iostream>
#include <vector>

int main() try {
  const std::vector<float> x(1'000'000, 1), y(x.size(), 2);
  std::vector<float> sums(x.size());

  heddle::Queue queue;
  const heddle::Event added =
      heddle::add(queue, heddle::view(x), heddle::view(y), heddle::view(sums));
  added.wait();

  std::cout << "1 + 2 is " << sums.back() << " on " << added.device().id() << '\n';
  return sums.back() == 3 ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
