// Element-wise arithmetic and reductions on f32 and f64 arrays of any shape.
#pragma once

#include <cstdint>
#include <string_view>

#include "heddle/event.hpp"
#include "heddle/queue.hpp"
#include "heddle/verification.hpp"
#include "heddle/view.hpp"

namespace heddle {

enum class Elementwise : std::uint8_t { add, sub, mul, axpy };
enum class Reduction : std::uint8_t { dot, sum, min, max, norm };

std::string_view name_of(Elementwise kind) noexcept;
std::string_view name_of(Reduction kind) noexcept;

/// The three views have one shape and type, and may overlap. Only axpy uses `alpha`.
Event elementwise(Queue& queue, Elementwise kind, const ConstView& x, const ConstView& y,
                  const View& out, double alpha = 1);

inline Event add(Queue& queue, const ConstView& x, const ConstView& y, const View& out) {
  return elementwise(queue, Elementwise::add, x, y, out);
}
inline Event sub(Queue& queue, const ConstView& x, const ConstView& y, const View& out) {
  return elementwise(queue, Elementwise::sub, x, y, out);
}
inline Event mul(Queue& queue, const ConstView& x, const ConstView& y, const View& out) {
  return elementwise(queue, Elementwise::mul, x, y, out);
}
/// `alpha * x + y`, rounded once.
inline Event axpy(Queue& queue, double alpha, const ConstView& x, const ConstView& y,
                  const View& out) {
  return elementwise(queue, Elementwise::axpy, x, y, out, alpha);
}

/// Writes one element of x's type to `result`, on the host or the device. Only dot uses `y`.
Event reduce(Queue& queue, Reduction kind, const ConstView& x, const ConstView& y,
             const View& result);

/// Waits for the result. A sequence cannot record this form.
double reduce(Queue& queue, Reduction kind, const ConstView& x, const ConstView& y = {});

inline double dot(Queue& queue, const ConstView& x, const ConstView& y) {
  return reduce(queue, Reduction::dot, x, y);
}
inline double sum(Queue& queue, const ConstView& x) { return reduce(queue, Reduction::sum, x); }
/// NaN if any element is. Throws InputError for an empty array, as does max.
inline double min(Queue& queue, const ConstView& x) { return reduce(queue, Reduction::min, x); }
inline double max(Queue& queue, const ConstView& x) { return reduce(queue, Reduction::max, x); }
/// The Euclidean norm. It overflows or underflows only if the result does.
inline double norm(Queue& queue, const ConstView& x) { return reduce(queue, Reduction::norm, x); }

/// These check a finished result against the reference. The inputs must still hold their values.
Verification verify(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out,
                    double alpha = 1);
Verification verify(Reduction kind, const ConstView& x, const ConstView& y, double result);

}  // namespace heddle
