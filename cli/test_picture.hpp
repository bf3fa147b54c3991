// The picture that `heddle demo` filters.
#pragma once

#include <cstdint>

#include "heddle/view.hpp"

namespace heddle::cli {

/// Threads in a plain weave with a ring of colours laid over them, as RGB u8.
View draw_test_picture(std::int64_t height, std::int64_t width);

}  // namespace heddle::cli
