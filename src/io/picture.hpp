// Between pictures as files store them and the pages that callers see.
#pragma once

#include "heddle/files.hpp"
#include "io/codec.hpp"

namespace heddle::io {

/// Turns a decoded image upright and splits its alpha off.
Page to_page(Picture picture);

/// Makes the samples dense, with the alpha as their last channel.
Picture to_picture(const Page& page);

/// Whether an ICC profile describes pixels of so many colour channels.
bool profile_fits(std::span<const std::byte> profile, std::int64_t colours);

}  // namespace heddle::io
