// Bins particles into the cells of a grid, as a broad phase does. The steps chain on the device
// that the argument names, and only the table of cells comes back.
#include <cmath>
#include <heddle/heddle.hpp>
#include <iostream>
#include <random>
#include <vector>

int main(int argc, char** argv) try {
  const std::int64_t count = 200'000;
  const int side = 64;
  std::vector<float> columns(count), rows(count);
  std::mt19937 random{1};
  std::normal_distribution<float> place{side / 2.0F, side / 12.0F};
  for (std::vector<float>* cells : {&columns, &rows}) {
    for (float& cell : *cells) cell = std::fmin(std::fabs(std::floor(place(random))), side - 1);
  }

  const heddle::Device device = argc > 1 ? heddle::Device{argv[1]} : heddle::devices().at(1);
  heddle::Queue queue{device};
  heddle::Array<float> cells{device, {count}}, row_of{device, {count}};
  heddle::Array<std::uint32_t> ids{device, {count}};
  heddle::Array<std::int32_t> table{device, {3, side * side}};
  heddle::upload(queue, heddle::view(columns, {count}), cells);
  heddle::upload(queue, heddle::view(rows, {count}), row_of);

  heddle::axpy(queue, side, row_of, cells, cells);  // Each particle's cell: side * row + column.
  heddle::fill(queue, ids, 1U);
  heddle::scan(queue, ids, ids);  // 0, 1, 2, ...
  heddle::sort(queue, cells, ids, cells, ids);
  heddle::bounds(queue, cells, table);  // Cell c holds ids[table[0][c]] up to ids[table[1][c]].

  std::vector<std::int32_t> found(table.size());
  heddle::download(queue, table, heddle::view(found, table.shape())).wait();
  const int middle = side / 2 * side + side / 2;
  int expected = 0;
  for (std::int64_t i = 0; i < count; ++i) expected += rows[i] * side + columns[i] == middle;
  const int held = found[2 * side * side + middle];
  std::cout << "On " << device.id() << ", the middle cell holds " << held << " particles\n";
  return held == expected ? 0 : 1;
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
