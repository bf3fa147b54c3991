#include "heddle/program.hpp"

#include "core/fail.hpp"
#include "io/disk.hpp"

namespace heddle {

Program Program::read(const std::filesystem::path& file) {
  View bytes;
  try {
    bytes = io::read_bytes(file);
  } catch (const InputError& error) {
    fail_input("{}: {}", file.string(), error.what());
  }
  const auto ending = file.extension();
  return Program{
      {reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(bytes.bytes())},
      ending == ".cu" ? Dialect::cuda : (ending == ".cl" ? Dialect::opencl : Dialect::portable),
      file.string()};
}

}  // namespace heddle
