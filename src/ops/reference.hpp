// The reference filter, and the check of a result against it. All views are on the host.
#pragma once

#include "heddle/filter.hpp"

namespace heddle::reference {

void filter(const Pipeline& pipeline, const ConstView& input, const View& output);

Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output);

}  // namespace heddle::reference
