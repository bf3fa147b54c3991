#include "io/plugins/tiff_file.hpp"

#include <cstdarg>
#include <cstdio>
#include <new>

#include "io/bytes.hpp"

namespace heddle::io {
namespace {

TiffFile& file_of(void* handle) { return *static_cast<TiffFile*>(handle); }

std::string printed(const char* format, std::va_list arguments) {
  char text[256];
  std::vsnprintf(text, sizeof text, format, arguments);
  return text;
}

// These decoders only warn of damaged data, and then make up pixels.
bool makes_up_pixels(std::string_view module) {
  return module == "JPEGLib" || module == "PackBitsDecode" || module.starts_with("Fax");
}

}  // namespace

TiffFile::Options TiffFile::reporting_here() {
  const TIFFErrorHandlerExtR on_error = [](TIFF*, void* handle, const char* module,
                                           const char* format, std::va_list arguments) {
    TiffFile& file = file_of(handle);
    if (!file.corrupt_) file.message_ = printed(format, arguments);
    file.corrupt_ = file.corrupt_ || (module && makes_up_pixels(module));
    return 1;
  };
  Options options{TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree};
  if (!options) throw std::bad_alloc{};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_error, this);
  return options;
}

TiffFile::TiffFile(std::string_view bytes) : bytes_(bytes) {
  // libtiff forgives a tag or a page that is cut off, so every short read is noted here.
  const auto read = [](thandle_t handle, void* target, tmsize_t size) {
    TiffFile& file = file_of(handle);
    const std::size_t from = std::min<std::uint64_t>(file.position_, file.bytes_.size());
    const auto count =
        static_cast<tmsize_t>(file.bytes_.copy(static_cast<char*>(target), size, from));
    file.position_ += count;
    file.truncated_ = file.truncated_ || count < size;
    return count;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int origin) -> toff_t {
    TiffFile& file = file_of(handle);
    const toff_t base = origin == SEEK_SET   ? 0
                        : origin == SEEK_CUR ? file.position_
                                             : file.bytes_.size();
    return file.position_ = base + offset;
  };
  const auto size = [](thandle_t handle) -> toff_t { return file_of(handle).bytes_.size(); };
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  tiff_.reset(TIFFClientOpenExt("TIFF", "rm", this, read, write, seek, close, size, nullptr,
                                nullptr, reporting_here().get()));
  require(tiff_ != nullptr);
}

TiffFile::TiffFile(const std::filesystem::path& path, bool big) {
  tiff_.reset(TIFFOpenExt(path.string().c_str(), big ? "w8" : "w", reporting_here().get()));
  require(tiff_ != nullptr);
}

void TiffFile::require(bool succeeded) const {
  if (truncated_) fail_truncated();
  if (succeeded && !corrupt_) return;
  fail_input("cannot {} it as TIFF: {}", bytes_.empty() ? "write" : "read",
             message_.empty() ? "the file is corrupt" : message_.substr(0, message_.find('\n')));
}

}  // namespace heddle::io
