// A choice in the form that users get.
#pragma once

#include "heddle/placement.hpp"
#include "placement/choice.hpp"

namespace heddle::placement {

Placement explain(std::string_view op, std::span<const Candidate> candidates, const Choice& choice,
                  bool calibrated);

}  // namespace heddle::placement
