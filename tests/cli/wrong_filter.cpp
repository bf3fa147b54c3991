// Linked into a copy of the program in place of the library's filter, so that --verify can be seen
// to fail.
#include <cstdint>

#include "heddle/copy.hpp"
#include "heddle/filter.hpp"

heddle::Event heddle::filter(Queue& queue, const Pipeline& /*pipeline*/, const ConstView& /*input*/,
                             const View& output) {
  return fill(queue, output, std::uint8_t{0});
}
