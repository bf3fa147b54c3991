#include "io/formats.hpp"

#include <algorithm>

#include "core/ascii.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "io/bytes.hpp"
#include "io/text_cells.hpp"

namespace heddle::io {
namespace {

using namespace std::string_view_literals;
using Kind = Format::Kind;

bool contains(const auto& range, const auto& value) {
  return std::ranges::find(range, value) != range.end();
}

bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }
bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xff\xd8\xff"); }
bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }
bool is_matrix_market(std::string_view bytes) { return bytes.starts_with("%%MatrixMarket"); }

bool is_tiff(std::string_view bytes) {
  return contains(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, bytes.substr(0, 4));
}

bool is_webp(std::string_view bytes) {
  return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
}

// Text may begin with "BM" too, but has no zeros where the header's size is.
bool is_bmp(std::string_view bytes) {
  return bytes.size() >= 18 && bytes.starts_with("BM") && number_at(bytes, 14, 4) < 256;
}

bool is_pnm(std::string_view bytes) {
  return bytes.size() >= 3 && bytes[0] == 'P' && contains("123456Ff"sv, bytes[1]) &&
         contains(" \t\r\n#"sv, bytes[2]);
}

template <const Codec& codec>
const Codec& built_in() {
  return codec;
}

const Codec& plugged_in(std::string_view plugin, std::string_view libraries) try {
  return *static_cast<const Codec*>(os::plugin_symbol(plugin, "heddle_codec"));
} catch (const Error& error) {
  fail_input("this format needs {}, but {}", libraries, error.what());
}

const Codec& png() { return plugged_in("png", "libpng and libexif"); }
const Codec& jpeg() { return plugged_in("jpeg", "libjpeg-turbo and libexif"); }
const Codec& tiff() { return plugged_in("tiff", "libtiff"); }
const Codec& webp() { return plugged_in("webp", "libwebp and libexif"); }

// Never destroyed, because other threads may still write files while the program exits.
const std::vector<Format>& formats() {
  using enum DType;
  // clang-format off
  static const auto* const table = new std::vector<Format>{
      {.name = "PNG", .extensions = {".png"}, .recognises = is_png, .codec = png,
       .dtypes = {u8, u16}, .channels = {1, 3, 4}, .holds_alpha = true, .max_side = 1'000'000},
      {.name = "JPEG", .extensions = {".jpg", ".jpeg"}, .recognises = is_jpeg, .codec = jpeg,
       .dtypes = {u8}, .channels = {1, 3}, .max_side = 65'500},
      {.name = "TIFF", .extensions = {".tif", ".tiff"}, .recognises = is_tiff, .codec = tiff,
       .holds_alpha = true, .holds_pages = true},
      {.name = "WebP", .extensions = {".webp"}, .recognises = is_webp, .codec = webp,
       .dtypes = {u8}, .channels = {1, 3, 4}, .holds_alpha = true, .max_side = 16'383},
      {.name = "PNM", .extensions = {".pnm", ".ppm"}, .recognises = is_pnm,
       .codec = built_in<pnm_codec>, .dtypes = {u8, u16}, .channels = {1, 3}},
      {.name = "PGM", .extensions = {".pgm"}, .codec = built_in<pnm_codec>,
       .dtypes = {u8, u16}, .channels = {1}},
      {.name = "PBM", .extensions = {".pbm"}, .codec = built_in<pbm_codec>,
       .dtypes = {u8}, .channels = {1}},
      {.name = "PFM", .extensions = {".pfm"}, .codec = built_in<pfm_codec>,
       .dtypes = {f32, u8, u16}, .channels = {1, 3}},
      {.name = "BMP", .extensions = {".bmp"}, .recognises = is_bmp, .codec = built_in<bmp_codec>},
      {.name = "NumPy", .extensions = {".npy"}, .kind = Kind::array, .recognises = is_npy,
       .codec = built_in<npy_codec>, .holds_alpha = true, .holds_pages = true,
       .holds_complex = true},
      {.name = "Matrix Market", .extensions = {".mtx"}, .kind = Kind::text,
       .recognises = is_matrix_market, .codec = built_in<matrix_market_codec>,
       .holds_complex = true},
      {.name = "CSV", .extensions = {".csv"}, .kind = Kind::text, .codec = built_in<csv_codec>},
      {.name = "TSV", .extensions = {".tsv"}, .kind = Kind::text, .codec = built_in<tsv_codec>},
      {.name = "text", .extensions = {".txt"}, .kind = Kind::text, .codec = built_in<txt_codec>},
  };
  // clang-format on
  return *table;
}

[[noreturn]] void fail_unknown(bool for_writing) {
  std::vector<std::string_view> known;
  for (const Format& format : formats()) {
    known.append_range(format.extensions);
  }
  if (for_writing) std::erase(known, ".bmp");
  fail_input("unknown format; the name must end in one of {}", fmt::join(known, " "));
}

void require_image_fits(const Format& format, const Page& page) {
  const Shape& shape = page.samples.shape();
  if (shape.rank() < 2 || shape.rank() > 3 || shape.size() == 0) {
    fail_input("{} cannot hold an array of shape ({}); write .npy", format.name,
               fmt::join(shape.extents(), ", "));
  }
  if (const DType dtype = page.samples.dtype();
      !format.dtypes.empty() && !contains(format.dtypes, dtype)) {
    fail_input("{} cannot hold {} samples; make them {}, or write .tif or .npy", format.name,
               name_of(dtype), name_of(format.dtypes.front()));
  }
  // Without an alpha of its own, a fourth channel takes that place.
  const bool too_many = page.alpha && shape[2] > 3;
  if (!format.channels.empty() && (too_many || !contains(format.channels, shape[2]))) {
    fail_input("{} cannot hold {} channels{}; write .tif or .npy", format.name, shape[2],
               page.alpha ? " and alpha" : "");
  }
  if (std::max(shape[0], shape[1]) > format.max_side) {
    fail_input("{} cannot hold {} x {} pixels, as its sides end at {}; write .tif or .npy",
               format.name, shape[1], shape[0], format.max_side);
  }
}

}  // namespace

const Format* format_named_by(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (const Format& format : formats()) {
    if (contains(format.extensions, extension)) return &format;
  }
  return nullptr;
}

const Format& format_to_read(const std::filesystem::path& path, std::string_view bytes) {
  if (bytes.empty()) fail_input("the file is empty");
  const Format* named = format_named_by(path);
  const bool named_text = named && named->kind == Kind::text;
  // "P1 P2 P3" is a fair heading for a table.
  if (named_text && is_pnm(bytes)) return *named;
  for (const Format& format : formats()) {
    if (format.recognises && format.recognises(bytes)) return format;
  }
  if (!named) fail_unknown(false);
  if (!named_text) fail_input("it is not a {} file, nor of another known format", named->name);
  return *named;
}

const Format& format_to_write(const std::filesystem::path& path, std::span<const Page> pages) {
  const Format* format = format_named_by(path);
  if (!format) fail_unknown(true);
  if (!format->codec().encode) fail_input("{} is only read; write .png or .tif", format->name);
  if (pages.empty()) fail_input("there is no page to write");
  if (pages.size() > 1 && !format->holds_pages) {
    fail_input("{} cannot hold {} pages; write .tif", format->name, pages.size());
  }
  for (const Page& page : pages) {
    if (page.alpha && !format->holds_alpha) {
      fail_input("{} cannot hold the alpha channel; write .png, .tif or .npy", format->name);
    }
    if (is_complex(page.samples.dtype()) && !format->holds_complex) {
      fail_input("{} cannot hold complex numbers; write .npy or .mtx", format->name);
    }
    if (const Shape& shape = page.samples.shape();
        format->kind == Kind::text && shape[2] * shape[3] != 1) {
      fail_input("a table cannot hold an array of shape ({}); write .npy",
                 fmt::join(shape.extents(), ", "));
    }
    if (format->kind == Kind::image) require_image_fits(*format, page);
  }
  return *format;
}

}  // namespace heddle::io
