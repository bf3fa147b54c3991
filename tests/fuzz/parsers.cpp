// libFuzzer's way into the parsers that are Heddle's own. An input's first letter picks one.
#include <cstring>

#include "heddle/pipeline.hpp"
#include "io/codec.hpp"
#include "io/formats.hpp"
#include "io/picture.hpp"

namespace heddle {
namespace {

void parse_pipeline(std::string_view text) {
  // That would read any file of this machine.
  if (text.contains('@')) return;
  const std::string spelt = to_string(Pipeline::parse(text));
  try {
    if (to_string(Pipeline::parse(spelt)) != spelt) std::abort();
  } catch (const InputError&) {
    std::abort();
  }
}

void parse_file(const char* name, std::string_view content) {
  const View file = allocate(DType::u8, {std::ssize(content)});
  std::memcpy(file.data(), content.data(), content.size());
  const io::Format& format = io::format_to_read(name, content);
  for (io::Picture& picture : format.codec().decode(file)) {
    if (format.kind == io::Format::Kind::image) io::to_page(std::move(picture));
  }
}

}  // namespace
}  // namespace heddle

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  if (size == 0) return 0;
  const std::string_view rest{data + 1, size - 1};
  // A table is known by its name, and .npy, .mtx, PNM, PFM and BMP by their content.
  data[0] == 'p' ? heddle::parse_pipeline(rest)
                 : heddle::parse_file(data[0] == 'c' ? "a.csv" : "a.txt", rest);
  return 0;
} catch (const heddle::Error&) {
  return 0;
} catch (const std::bad_alloc&) {
  return 0;
}
