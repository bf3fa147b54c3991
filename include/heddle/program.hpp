// Your own kernels, launched on a queue in order with Heddle's ops. docs/kernels.md has the rules.
#pragma once

#include <array>
#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "heddle/queue.hpp"
#include "heddle/view.hpp"

namespace heddle {

enum class Dialect : std::uint8_t {
  /// What OpenCL C and CUDA have in common, with a few macros. It runs on both.
  portable,
  cuda,
  opencl,
};

namespace detail {
struct ProgramState;
}

/// Source text. A kernel is compiled for a device at its first launch there, and cached on disk.
/// Copies are cheap, and any thread may use one.
class Program {
 public:
  /// Errors call the source by `name`.
  explicit Program(std::string source, Dialect dialect = Dialect::portable,
                   std::string name = "source");
  /// A file that ends in .cu is CUDA, one in .cl is OpenCL C, and any other is portable.
  static Program read(const std::filesystem::path& file);

  [[nodiscard]] detail::ProgramState& state() const noexcept { return *state_; }

 private:
  std::shared_ptr<detail::ProgramState> state_;
};

/// Up to three axes, x first. The portable dialect has one.
struct Grid {
  /// Along one axis, with at least `count` threads in all.
  static Grid covering(std::int64_t count, std::int64_t threads = 64) {
    return {{threads > 0 ? (count + threads - 1) / threads : 0}, {threads}};
  }

  Shape groups;
  /// Of each group.
  Shape threads;
  /// Of a CUDA kernel's `extern __shared__` array.
  std::int64_t shared_bytes = 0;
};

/// An array or a number.
struct Argument {
  Argument(ConstView input) : array(std::move(input)), dtype(array.dtype()), is_array(true) {}
  Argument(const View& both)
      : array(both), dtype(both.dtype()), is_array(true), is_writable(true) {}
  template <class Owner>
    requires requires(Owner& owner) { owner.view().dtype(); }
  Argument(Owner& owner) : Argument(owner.view()) {}
  template <class T>
    requires std::is_arithmetic_v<T> && (sizeof(T) <= 8)
  Argument(T value)
      : dtype(dtype_of<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>) {
    std::memcpy(number.data(), &value, sizeof value);
  }

  ConstView array;
  DType dtype;
  bool is_array = false;
  bool is_writable = false;
  std::array<std::byte, 8> number{};
};

/// Compiles the kernel if need be, which holds up the caller, and queues it. Throws InputError with
/// the compiler's log, or if the arguments do not fit the kernel's parameters.
Event launch(Queue& queue, const Program& program, const std::string& kernel, const Grid& grid,
             std::span<const Argument> arguments);

template <class... Arguments>
  requires(std::is_constructible_v<Argument, Arguments&> && ...)
Event launch(Queue& queue, const Program& program, const std::string& kernel, const Grid& grid,
             Arguments&&... arguments) {
  return launch(queue, program, kernel, grid,
                std::array<Argument, sizeof...(Arguments)>{Argument{arguments}...});
}

}  // namespace heddle
