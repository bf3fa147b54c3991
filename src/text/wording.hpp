// Pieces of the messages about a pipeline's text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace heddle::text {

/// The user's text in quotes, on one line, and cut short if it is long.
std::string excerpt(std::string_view text);

/// "did you mean 'gray'?" if `word` is near one of `choices`, else "use one of ...".
std::string advice(std::string_view word, std::span<const std::string_view> choices);

}  // namespace heddle::text
