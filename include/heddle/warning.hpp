// What Heddle says when it goes on in spite of a failure.
#pragma once

#include <functional>
#include <string_view>

namespace heddle {

/// By default a warning is a line on standard error, and an empty handler brings that back. The
/// handler may be called on any thread, and must neither throw nor call Heddle.
void on_warning(std::function<void(std::string_view)> handler);

namespace detail {
void warn(std::string_view message);
}

}  // namespace heddle
