// Ending cleanly on Ctrl-C.
#pragma once

namespace heddle::cli {

/// From now on, a request to end removes unfinished outputs first. Call it before any other thread
/// starts.
void clean_up_on_signals();

/// For a forked child, which lacks the thread that does it.
void end_at_once_on_signals();

}  // namespace heddle::cli
