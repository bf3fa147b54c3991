#include "heddle/program.hpp"

#include "io/bytes.hpp"
#include "io/disk.hpp"

namespace heddle {

Program Program::read(const std::filesystem::path& file) {
  const View bytes = io::naming_the_file(file, [&] { return io::read_bytes(file); });
  const auto ending = file.extension();
  return Program{
      std::string{io::bytes_of(bytes)},
      ending == ".cu" ? Dialect::cuda : (ending == ".cl" ? Dialect::opencl : Dialect::portable),
      file.string()};
}

}  // namespace heddle
