// Reading the current page of a TIFF file.
#pragma once

#include "io/codec.hpp"
#include "io/plugins/tiff_file.hpp"

namespace heddle::io {

/// The samples with their stored values, as height x width x channels in the narrowest type.
View read_tiff_samples(const TiffFile& file, PixelBudget& budget);

/// The page as grey or RGB.
Picture read_tiff_picture(const TiffFile& file, PixelBudget& budget);

}  // namespace heddle::io
