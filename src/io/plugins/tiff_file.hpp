// An open TIFF file, whose faults become exceptions.
#pragma once

#include <tiffio.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace heddle::io {

class TiffFile {
 public:
  /// Opens the first page of a file that is in memory.
  explicit TiffFile(std::string_view bytes);
  /// Starts a new file. Only a `big` one may pass 4 GB, but fewer programs read it.
  TiffFile(const std::filesystem::path& path, bool big);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const noexcept { return tiff_.get(); }

  /// Throws InputError if a call has failed, or if libtiff has carried on past missing data.
  void require(bool succeeded) const;

  /// A tag of one value, whose type must be `T`.
  template <class T>
  [[nodiscard]] T tag(ttag_t id, T otherwise) const {
    TIFFGetField(get(), id, &otherwise);
    return otherwise;
  }

  template <class... Values>
  void set(ttag_t id, Values... values) const {
    require(TIFFSetField(get(), id, values...));
  }

 private:
  using Options = std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)>;
  Options reporting_here();

  std::string_view bytes_;
  std::uint64_t position_ = 0;
  bool truncated_ = false;
  bool corrupt_ = false;
  std::string message_;
  // Last, because closing it may still report to the members above.
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace heddle::io
