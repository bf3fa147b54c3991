// Work that is still queued when the program ends.
#pragma once

#include <memory>

#include "runtime/call.hpp"

namespace heddle {

/// Lets the track's work end before any static object is destroyed. A global queue's own destructor
/// would come too late: drivers make static objects as they work, which are destroyed before it.
void finish_before_exit(const std::shared_ptr<Track>& track);

}  // namespace heddle
