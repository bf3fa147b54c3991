#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/os.hpp"
#include "core/parallel.hpp"
#include "core/strided.hpp"
#include "heddle/files.hpp"
#include "io/samples.hpp"

namespace heddle {
namespace {

template <class From, class To>
void convert_run(const std::byte* source, std::byte* target, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    From value;  // The caller's memory may be unaligned.
    std::memcpy(&value, source + i * sizeof value, sizeof value);
    if constexpr (ComplexElement<To>) {
      reinterpret_cast<To*>(target)[i] = To(std::real(value), std::imag(value));
    } else if constexpr (!ComplexElement<From>) {
      reinterpret_cast<To*>(target)[i] = io::saturate<To>(value);
    }
  }
}

}  // namespace

View convert(const View& samples, DType dtype) {
  if (samples.dtype() == dtype) return samples;
  if (is_complex(samples.dtype()) && !is_complex(dtype)) detail::refuse_complex(samples.dtype());
  const View source = samples.is_dense() ? samples : dense_copy(samples);
  const std::byte* const from = source.data();
  View target = allocate(dtype, source.shape());
  const auto run = visit_dtype(source.dtype(), [&]<class From>(From) {
    return visit_dtype(dtype, []<class To>(To) { return &convert_run<From, To>; });
  });
  constexpr std::int64_t piece = 1 << 19;
  const std::int64_t size = source.shape().size();
  parallel_for(ceil_div(size, piece), [&](std::int64_t index) {
    const os::IeeeScope ieee;
    const std::int64_t first = index * piece;
    run(from + first * size_of(source.dtype()), target.data() + first * size_of(dtype),
        std::min(piece, size - first));
  });
  return target;
}

}  // namespace heddle
