// Lists the devices, and says why a driver has none.
#include <heddle/heddle.hpp>
#include <iostream>

int main() {
  for (const heddle::Platform& platform : heddle::platforms()) {
    std::cout << platform.name << ' ' << platform.version << ' ' << platform.problem << '\n';
    for (const heddle::Device& device : platform.devices)
      std::cout << "  " << device.id() << ": " << device.name() << '\n';
  }
}
