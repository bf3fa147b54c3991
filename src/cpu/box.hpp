// The passes of a box, which share sums between neighbouring windows. Each reads the level's window
// rows.
#pragma once

#include "cpu/sweeper.hpp"

namespace heddle::cpu {

void bundle_along_rows(Sweeper& sweeper, Level& level, std::int64_t rows, const Target& target);
void bundle_down_columns(Sweeper& sweeper, Level& level, Rows batch, const Target& target);
void slide_down_columns(Sweeper& sweeper, Level& level, Rows batch, const Target& target);

}  // namespace heddle::cpu
