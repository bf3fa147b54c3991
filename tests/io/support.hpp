// A scratch folder for each test of the file layer, and ways to make and compare pages.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "heddle/error.hpp"
#include "heddle/files.hpp"

namespace heddle::io_test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::HasSubstr;
using Values = std::vector<double>;

/// The bytes of the elements, in row-major order.
inline std::string raw(const ConstView& array) {
  std::string bytes;
  for (std::int64_t index = 0; index < array.shape().size(); ++index) {
    std::int64_t offset = 0;
    for (std::int64_t axis = max_rank - 1, rest = index; axis >= 0; rest /= array.shape()[axis--]) {
      offset += rest % array.shape()[axis] * array.strides()[axis];
    }
    bytes.append(reinterpret_cast<const char*>(array.data() + offset), size_of(array.dtype()));
  }
  return bytes;
}

inline Values values(const ConstView& array) {
  const std::string bytes = raw(array);
  Values result;
  visit_real(array.dtype(), [&](auto value) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof value) {
      std::memcpy(&value, &bytes[at], sizeof value);
      result.push_back(static_cast<double>(value));
    }
  });
  return result;
}

/// For example "u8 2x3".
inline std::string layout(const ConstView& array) {
  return std::string{name_of(array.dtype())} + " " + to_string(array.shape());
}

inline bool same(const ConstView& a, const ConstView& b) {
  return layout(a) == layout(b) && raw(a) == raw(b);
}

template <class T>
View array_of(const Shape& shape, const std::vector<T>& elements) {
  View array = allocate(dtype_of<T>, shape);
  std::memcpy(array.data(), elements.data(), array.bytes());
  return array;
}

inline Page page_of(const View& samples, const std::optional<View>& alpha = {}) {
  return {samples, alpha, {}};
}

inline std::string little(std::uint64_t number, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(number >> 8 * i);
  return text;
}

inline std::string big(std::uint64_t number, int bytes) {
  const std::string text = little(number, bytes);
  return {text.rbegin(), text.rend()};
}

class Files : public testing::Test {
 protected:
  Files() { fs::create_directories(folder); }
  ~Files() override { fs::remove_all(folder); }

  fs::path put(const std::string& name, const std::string& bytes) const {
    fs::remove(folder / name);  // Overwriting makes some file systems wait for the disk.
    std::ofstream{folder / name, std::ios::binary} << bytes;
    return folder / name;
  }

  std::string get(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream{folder / name, std::ios::binary}.rdbuf();
    return bytes.str();
  }

  std::string encoded(const std::string& name, const std::vector<Page>& pages) const {
    write_file(folder / name, pages);
    return get(name);
  }

  Page decoded(const std::string& name, const std::string& bytes) const {
    return read_file(put(name, bytes)).at(0);
  }

  Page round_trip(const std::string& name, const Page& page) const {
    return decoded(name, encoded(name, {page}));
  }

  template <class Call>
  static std::string error_of(const Call& call) try {
    call();
    return "no error";
  } catch (const InputError& error) {
    return error.what();
  }

  std::string read_error(const std::string& name, const std::string& bytes) const {
    return error_of([&] { decoded(name, bytes); });
  }

  std::string write_error(const std::string& name, const std::vector<Page>& pages) const {
    return error_of([&] { write_file(folder / name, pages); });
  }

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + random() % (high - low + 1);
  }

  /// Random bits, in a view with gaps between its rows.
  View noise(DType dtype, const Shape& shape) {
    const View wider = allocate(dtype, shape.with(1, shape[1] + 2));
    for (std::int64_t i = 0; i < wider.bytes(); ++i) wider.data()[i] = std::byte(random());
    return wider.slice(1, 1, shape[1]);
  }

  const fs::path folder =
      fs::temp_directory_path() / ("heddle-io-test-" + std::to_string(std::random_device{}()));
  std::mt19937 random{20240229};
};

}  // namespace heddle::io_test
