// What an op on device memory needs to start its kernels.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstring>
#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "gpu/kernel_source.hpp"
#include "gpu/region.hpp"
#include "ops/staging.hpp"

namespace heddle::gpu {

/// All that a kernel's source depends on. Every text is a literal.
struct KernelForm {
  /// Each is included in turn. The last names the kernel.
  std::array<std::string_view, 6> files;
  int threads;
  std::int64_t local_bytes = 0;
  int min_groups = 1;
  std::array<std::pair<std::string_view, int>, 12> definitions = {};

  [[nodiscard]] std::string source(driver::Dialect dialect) const;
  [[nodiscard]] std::size_t hash() const noexcept;
  bool operator==(const KernelForm&) const = default;
};

/// The kernels that one queue has used, found without building their source.
class KernelShelf {
 public:
  const driver::Kernel& get(const KernelForm& form, Resources& device, Trace* trace);

 private:
  struct Hash {
    std::size_t operator()(const KernelForm& form) const noexcept { return form.hash(); }
  };
  std::unordered_map<KernelForm, const driver::Kernel*, Hash> kernels_;
};

/// Resources::most_threads has been lowered, so that another attempt may succeed.
class GroupTooLarge : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

struct Launcher {
  Resources& device;
  Workspace& workspace;
  KernelShelf& shelf;
  const Stager& stager;
  Trace* trace;

  template <class Arguments>
  void launch(const KernelForm& form, std::int64_t groups,
              std::initializer_list<const driver::Buffer*> buffers,
              const Arguments& arguments) const {
    start(form, groups, buffers, std::as_bytes(std::span{&arguments, 1}));
  }
  void start(const KernelForm& form, std::int64_t groups,
             std::span<const driver::Buffer* const> buffers,
             std::span<const std::byte> arguments) const;

  /// `wanted`, or the largest power of two that the device allows.
  [[nodiscard]] int threads(int wanted) const noexcept {
    return std::min(wanted,
                    static_cast<int>(std::bit_floor(static_cast<unsigned>(device.most_threads))));
  }

  [[nodiscard]] bool is_cuda() const noexcept {
    return device.context->traits().dialect == driver::Dialect::cuda;
  }

  /// Zeroes the first `bytes`, a multiple of 4.
  void clear(const driver::Buffer& buffer, std::int64_t bytes) const;

  /// Memory for this op alone.
  [[nodiscard]] BufferPool::Lease scratch(std::int64_t bytes) const;
};

/// Elements at a constant distance, in bytes.
struct Line {
  std::int64_t offset;
  std::int64_t step;
};

/// Along the last axis.
inline Line line_of(const ConstView& view) {
  return {view.location().offset, view.strides()[view.shape().rank() - 1]};
}

/// Two numbers in a kernel's own type; see kernels/numbers.cl.
struct Scalars {
  Scalars(DType dtype, std::complex<double> first, std::complex<double> second) {
    visit_product_type(dtype, [&]<class T>(T) {
      const std::array values{scalar_as<T>(first), scalar_as<T>(second)};
      for (int i = 0; i < 2; ++i) std::memcpy(bytes[i].data(), &values[i], sizeof(T));
    });
  }

  std::array<std::array<std::byte, 16>, 2> bytes{};
};

inline int is_double(DType dtype) { return dtype == DType::f64 || dtype == DType::c128; }

}  // namespace heddle::gpu
